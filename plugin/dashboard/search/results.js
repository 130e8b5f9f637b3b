// The chats that a search found, with the matching words marked.

import { address } from "../place.js";
import { el } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { empty, facts, prose, said, tag, time, useFirst } from "../ui/parts.js";

/** @typedef {import("../place.js").Parameters} Query */

export const MOST = 30;
const EXCERPTS_SHOWN = 2;

/** @type {Record<string, string>} */
const SPEAKERS = {
  title: "Title",
  user: "User",
  assistant: "Agent",
  tool_call: "Call",
  tool_output: "Output",
};

/** @param {{report: Clew.Report, query: Query, chat: string}} props */
export function Results({ report, query, chat }) {
  const [shown, more] = useFirst(report.results, 10);
  const corrections = report.corrections.map(
    ({ typed, searched }) => `No chat has “${typed}”, so “${searched}” was searched too.`,
  );
  const found = report.results.length;
  const matches = found < MOST ? `${count(found, "chat")} found` : `The first ${MOST} chats found`;
  const heading = query.q ? matches : "Chats of the last year";
  return el(
    "div.clew-stack",
    el(
      "div.clew-faint",
      { role: "status" },
      shown.length > 0 && el("h3.clew-label", heading),
      ...[...corrections, ...report.notes].map(prose),
    ),
    shown.length > 0
      ? el(
          "ol.clew-cards",
          { "aria-label": "Results" },
          ...shown.map((it) => result(it, query, chat)),
        )
      : nothing(report),
    more,
  );
}

/** @param {Clew.Report} report */
function nothing({ coverage }) {
  return coverage.sessions + coverage.sessions_pending === 0
    ? empty("No chats yet", "Talk to Hermes; each chat can be found here as soon as it begins.")
    : empty("Nothing matches", "Try other words, or a longer period.");
}

/** @param {Clew.Result} result @param {Query} query @param {string} chat The one that is open. */
function result(result, query, chat) {
  const { session_id, title, excerpts, runs } = result;
  // A title that the chat had before can match too, and is shown as an excerpt.
  const inTitle = excerpts.find(
    ({ part, spans }) => part === "title" && spans.map((it) => it.text).join("") === title,
  );
  const name = inTitle ? marked(inTitle, query) : said(title ?? "Untitled");
  const quotes = excerpts
    .filter((it) => it !== inTitle)
    .slice(0, EXCERPTS_SHOWN)
    .map((it) =>
      el("div.clew-excerpt", el("span.clew-faint", SPEAKERS[it.part]), el("p", marked(it, query))),
    );
  const link = { href: address("search", { ...query, chat: session_id }), "data-chat": session_id };
  return el(
    "li.clew-tile.clew-result",
    { "aria-current": session_id === chat },
    el("h4.clew-inline", el("a", link, name), result.continued_in && tag("relayed")),
    facts(
      time(result.when),
      result.source,
      runs && count(runs, "run"),
      result.topic && said(result.topic),
    ),
    ...quotes,
  );
}

/** @param {Clew.Result["excerpts"][number]} excerpt @param {Query} query */
function marked({ spans }, { q }) {
  return el("bdi", ...spans.map(({ text, matched }) => (q && matched ? el("mark", text) : text)));
}
