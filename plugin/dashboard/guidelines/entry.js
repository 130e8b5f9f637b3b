// One guideline, with what can be done to it.

import { command } from "../engine.js";
import { useKept } from "../kept.js";
import { Confirmation, useAction } from "../ui/action.js";
import { el, h, React } from "../ui/dom.js";
import { capitalised, count } from "../ui/format.js";
import { button, facts, said, tag, time } from "../ui/parts.js";
import { conditions, tags, trackRecord } from "./conditions.js";
import { Editor, useEditing } from "./editor.js";
import { Evidence } from "./evidence.js";
import { shelfOf } from "./shelves.js";

/** @param {{guideline: Clew.Guideline, shelf: import("./shelves.js").Shelf}} props The shelf that it is shown on. */
export function Entry({ guideline, shelf }) {
  const { path, status, support, changed_at } = guideline;
  const [editing, action, id] = [useEditing(guideline), useAction(), React.useId()];
  const [showsEvidence, setShowsEvidence] = useKept(`evidence/${path}`);
  const [isErasing, setErasing] = React.useState(false);
  const about = { "aria-describedby": id };
  const hasLeft = shelfOf(guideline) !== shelf;

  const isQuiet = status === "active" && guideline.record.quiet;
  const verbs = { ...(isQuiet && { "Give it again": "restore" }), ...shelfOf(guideline).actions };
  const actions = Object.entries(verbs).map(([label, verb]) =>
    button(label, () => action.start("Saving", [command(`guidelines ${verb}`, {}, path)]), {
      key: label,
      ...about,
      ...action.busy,
    }),
  );
  function erase() {
    setErasing(false);
    action.start("Erasing", [command("guidelines forget", { erase: true }, path)], () => "Erased.");
  }
  const question = "Its text and evidence are then deleted, and it cannot be restored.";
  return el(
    "li.clew-tile.clew-guideline",
    { "data-left": hasLeft },
    el("div", { id }, editing.draft ? h(Editor, { editing }) : words(guideline)),
    el(
      "div.clew-row.clew-wrap",
      el(
        "div.clew-inline",
        (hasLeft || status !== "active") &&
          tag(
            status === "active" ? "In force" : capitalised(status),
            status === "pending" ? "warn" : "plain",
          ),
        // Where the other buttons were not, since that spot may be clicked again.
        hasLeft && actions,
        ...(hasLeft ? [] : tags(guideline)),
        !hasLeft &&
          facts(
            guideline.bucket && said(`for ${guideline.scope ?? guideline.bucket}`),
            support > 0 && `backed by ${count(support, "turn")}`,
            ...trackRecord(guideline),
            time(changed_at),
          ),
      ),
      !hasLeft &&
        el(
          "div.clew-inline",
          button("Evidence", () => setShowsEvidence(showsEvidence ? undefined : true), {
            "aria-expanded": Boolean(showsEvidence),
            ...about,
          }),
          editing.opener("Edit", about),
          actions,
          shelf.name === "aside" && button("Erase", () => setErasing(true), about),
        ),
    ),
    isErasing &&
      h(Confirmation, {
        question,
        yes: "Erase it",
        confirm: erase,
        cancel: () => setErasing(false),
      }),
    action.outcome,
    Boolean(showsEvidence) && h(Evidence, { path }),
  );
}

/** @param {Clew.Guideline} guideline */
function words(guideline) {
  const notes = conditions(guideline).map(
    ([label, text]) => text && el("div.clew-excerpt", el("span.clew-faint", label), el("p", text)),
  );
  return el("div", el("p.clew-lesson", { dir: "auto" }, guideline.content), ...notes);
}
