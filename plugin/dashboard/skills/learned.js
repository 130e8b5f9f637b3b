// What the agent did with the advice, and what the router has learned from that.

import { command } from "../engine.js";
import { Confirmation, useAction } from "../ui/action.js";
import { h, React } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import { button, empty, Panel, said, table, tag, useFirst } from "../ui/parts.js";

const ROWS = 6;

/** @param {{stats: Clew.Stats}} props */
export function BySkill({ stats }) {
  const [shown, more] = useFirst(stats.skills, ROWS);
  const rows = shown.map((it) => [
    said(it.name),
    ...[it.suggested, it.followed, it.loaded].map(whole),
  ]);
  const header = ["Skill", "Named", "Followed", "Loaded"];
  return rows.length > 0 && h(Panel, { title: "By skill" }, table(header, rows), more);
}

/** @param {{stats: Clew.Stats}} props */
export function Learned({ stats }) {
  const [shown, more] = useFirst(stats.learned, ROWS);
  const rows = shown.map(({ word, skill, loads, ignores, strength }) => [
    said(word),
    said(skill),
    whole(loads),
    whole(ignores),
    strength > 0 ? tag(`+${strength.toFixed(2)}`, "good") : tag(strength.toFixed(2), "warn"),
  ]);
  const action = useAction();
  const [isAsking, setAsking] = React.useState(false);
  function forget() {
    setAsking(false);
    action.start("Forgetting", [command("skills reset")]);
  }
  const question = "Routing then starts to learn anew. This cannot be taken back.";
  const next =
    "Keep working: a word is tied to a skill once the agent has loaded or ignored that skill with it several times.";
  return h(
    Panel,
    {
      title: "Learned associations",
      aside: rows.length > 0 && button("Forget all", () => setAsking(true)),
    },
    isAsking &&
      h(Confirmation, {
        question,
        yes: "Forget them",
        confirm: forget,
        cancel: () => setAsking(false),
      }),
    action.outcome,
    rows.length > 0
      ? table(["Word", "Skill", "Loaded", "Ignored", "Effect"], rows, 2)
      : empty("Nothing learned yet", next),
    more,
  );
}
