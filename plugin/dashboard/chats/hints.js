// What Clew added to a turn and why: `clew hints`.

import { command } from "../engine.js";
import { address } from "../place.js";
import { useAction } from "../ui/action.js";
import { el, h } from "../ui/dom.js";
import { capitalised } from "../ui/format.js";
import { button, link, said, tag } from "../ui/parts.js";

/** @param {string} chat @param {Clew.Turn} turn */
export function hints(chat, { hints, added }) {
  if (hints.length + added.length === 0) return null;
  const hasNote = added.some((it) => it.is_note);
  return el(
    "div.clew-hints",
    { role: "group", "aria-label": "Added by Clew", "data-series": 1 },
    el("p.clew-label", "Added by Clew"),
    hints.length > 0 &&
      el(
        "ul.clew-list",
        hints.map((hint) => h(Hint, { key: hint.id, chat, hint })),
      ),
    added.length > 0 &&
      el(
        "details",
        el(
          "summary.clew-faint",
          hasNote ? "The hand-off note, as the model got it" : "As the model got it",
        ),
        ...added.map(({ text }) => el("pre.clew-output", { tabIndex: 0 }, text)),
      ),
  );
}

/** @param {{chat: string, hint: Clew.Hint}} props */
function Hint({ chat, hint: { id, kind, name, label, reason, wrong } }) {
  const action = useAction();
  const verb = wrong ? "Take back" : "Wrong here";
  const mark = () => action.start("Saving", [command("hints", { wrong: id, undo: wrong }, chat)]);
  const href = {
    guideline: address("guidelines", { id: name }),
    hold: address("guidelines", { id: name }),
    chat: address("chats", { chat: name }),
  }[kind];
  return el(
    "li",
    el(
      "div.clew-row.clew-wrap",
      el(
        "div",
        el(
          "p",
          kind === "hold" ? "Held a call: " : `${capitalised(kind)}: `,
          href ? link(href, said(label)) : el("strong", said(label)),
          " ",
          wrong && tag("wrong", "bad"),
        ),
        el(
          "p.clew-faint",
          wrong ? "It is no longer given for requests like this one." : said(capitalised(reason)),
        ),
      ),
      kind !== "hold" && button(verb, mark, { "aria-label": `${verb}: ${label}`, ...action.busy }),
    ),
    action.outcome,
  );
}
