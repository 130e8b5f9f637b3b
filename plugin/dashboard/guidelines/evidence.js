// Where a guideline comes from, and what has happened to it: `clew guidelines show`.

import { command, useCommand } from "../engine.js";
import { address } from "../place.js";
import { el } from "../ui/dom.js";
import { capitalised } from "../ui/format.js";
import { facts, link, loaded, said, time } from "../ui/parts.js";

/** @type {Record<string, string>} */
const KINDS = {
  said: "The user said so",
  fixed: "This fixed a failure",
  saved: "The agent saved it",
  disputed: "The user objected",
};

/** @param {{path: string}} props */
export function Evidence({ path }) {
  const answer = useCommand(command("guidelines show", {}, path));
  return loaded(answer, (/** @type {{guidelines: Clew.Details[]}} */ { guidelines: [details] }) => {
    const { evidence, history, replaces, file, uses } = details;
    const unsourced = el(
      "p.clew-faint",
      "No chat is on record for it: it was written by hand or taken over.",
    );
    const events = history.map(({ at, event, detail }) =>
      el("div", facts(capitalised(event), time(at)), detail && el("p", said(detail))),
    );
    return el(
      "div.clew-columns.clew-evidence",
      section("Evidence", evidence.length > 0 ? evidence.map(source) : [unsourced]),
      section("Last given", uses.map(use)),
      section("History", events),
      section(
        "Takes the place of",
        replaces.map((other) => el("p", said(other.content))),
      ),
      section("File", file ? [el("p", el("code", file))] : []),
    );
  });
}

/** @param {string} title @param {Hermes.Child[]} items */
function section(title, items) {
  return items.length > 0 && el("section", el("h4.clew-label", title), ...items);
}

/** @param {Clew.Details["evidence"][number]} evidence */
function source({ kind, session_id, title, turn, quote, at }) {
  const chat = link(address("chats", { chat: session_id, turn }), said(title ?? "Open the chat"));
  return el(
    "blockquote",
    { "data-tone": kind === "disputed" ? "bad" : "good" },
    quote ? el("p", said(quote)) : el("p.clew-faint", "Hermes has deleted this turn."),
    facts(KINDS[kind] ?? kind, quote && chat, `turn ${turn}`, time(at)),
  );
}

/** @param {Clew.Details["uses"][number]} use */
function use({ at, session_id, held, conduct, relevant }) {
  const outcome = conduct ?? (relevant === false && "the work was about something else");
  return facts(
    link(address("chats", { chat: session_id }), time(at)),
    held ? "held a call" : "with a message",
    outcome,
  );
}
