// The chats that are kept out: `clew exclude --list`.

import { command, useCommand } from "../engine.js";
import { address } from "../place.js";
import { useAction } from "../ui/action.js";
import { el, h } from "../ui/dom.js";
import { button, empty, facts, link, loaded, Panel, prose, said } from "../ui/parts.js";

const MEANING =
  "They are not searched, learned from or sent to a model. Hermes' own store still has them.";

export function Excluded() {
  const answer = useCommand(command("exclude", { list: true }));
  const action = useAction();

  /** @param {Clew.Exclusions["chats"][number]} chat */
  function row({ session_id, title }) {
    const undo = () =>
      action.start(
        "Letting it in",
        [command("exclude", { undo: true }, session_id)],
        () => "It is back in.",
      );
    const name = { "aria-label": `Let back in: ${title ?? session_id}`, ...action.busy };
    return el(
      "li.clew-row",
      { key: session_id },
      el("div", el("p", said(title ?? session_id)), title && facts(session_id)),
      button("Let back in", undo, name),
    );
  }

  return h(
    Panel,
    { title: "Chats kept out", aside: link(address("chats"), "All chats") },
    action.outcome,
    loaded(answer, (/** @type {Clew.Exclusions} */ { chats, folders, projects }) =>
      el(
        "div.clew-stack",
        chats.length > 0
          ? el("div.clew-stack", prose(MEANING), el("ul.clew-list", chats.map(row)))
          : empty("No single chat is kept out", "Open a chat to keep it out."),
        facts(
          ...[...folders, ...projects].map((it) => said(`All chats in ${it}`)),
          link(address("settings", { find: "exclude." }), "Keep out a folder or a project"),
        ),
      ),
    ),
  );
}
