// A page of the chats that a search found, with the matching words marked.

import { command, useCommand } from "../engine.js";
import { keep, kept } from "../kept.js";
import { address } from "../place.js";
import { announce } from "../ui/access.js";
import { el, React } from "../ui/dom.js";
import { count, DAY } from "../ui/format.js";
import { markdown, markup } from "../ui/markup.js";
import { empty, facts, link, loaded, pager, prose, said, tag, time } from "../ui/parts.js";

/** @typedef {import("../place.js").Parameters} Query */

const PAGE = 20;

/** @type {Record<string, string>} */
const SPEAKERS = {
  title: "Title",
  user: "User",
  assistant: "Agent",
  tool_call: "Call",
  tool_output: "Output",
};

/** @param {{query: Query, offset: number}} props */
export function Results({ query, offset }) {
  /** @type {import("../engine.js").Answer<Clew.Chats>} */
  const answer = useCommand(searchFor(query, offset));
  const top = React.useRef(/** @type {HTMLElement | null} */ (null));
  const here = answer.data && address("chats", { ...query, offset });

  React.useEffect(() => {
    if (!answer.data) return;
    announce(heading(answer.data, offset) ?? "Nothing matches");
    const [opened, frame] = [kept("opened"), top.current];
    keep("opened", undefined);
    /** @type {HTMLElement | null | undefined} */
    const result = frame?.querySelector(`a[data-chat="${CSS.escape(String(opened))}"]`);
    const hasTurnedPage = frame?.contains(document.activeElement);
    if (result && document.activeElement?.role !== "tab") result.focus();
    else if (hasTurnedPage) frame?.scrollIntoView();
  }, [here]);

  return el(
    "div",
    { ref: top },
    loaded(answer, (found) => list(found, query, offset)),
  );
}

/** @param {Query} query @param {number} offset */
function searchFor({ q = "", after, until, project, source, file, sort }, offset) {
  // The form's last day is inside the range.
  const end = new Date(Date.parse(until ?? "") + DAY);
  const before = Number.isNaN(end.getTime()) ? until : end.toISOString().slice(0, 10);
  return command(
    "view chats",
    { limit: PAGE, offset, after, before, project, source, file, sort },
    q,
  );
}

/** @param {Clew.Chats} found @param {number} offset */
function heading({ chats, next_offset, no_match }, offset) {
  if (chats.length === 0) return;
  if (no_match) return "Nothing matches; these come nearest";
  if (offset === 0 && !next_offset) return count(chats.length, "chat");
  const last = offset + chats.length;
  return `Chats ${offset + 1}–${last}${next_offset ? ", and more follow" : ` of ${last}`}`;
}

/** @param {Clew.Chats} found @param {Query} query @param {number} offset */
function list(found, query, offset) {
  const { chats, corrections, notes, periods, next_offset } = found;
  const title = heading(found, offset);
  const corrected = corrections.map(
    ({ typed, searched }) => `No chat has “${typed}”, so “${searched}” was searched too.`,
  );
  const understood = periods.map(
    ({ words, first_day, last_day }) =>
      `“${words}” is read as ${first_day ?? "any day"} to ${last_day}.`,
  );
  const results = chats.map((chat) => result(chat, { ...query, offset }));
  return el(
    "div.clew-stack",
    el(
      "div.clew-faint",
      title && el("h3.clew-label", title),
      ...[...understood, ...corrected, ...notes].map(prose),
    ),
    title ? el("ol.clew-cards", { "aria-label": "Results" }, ...results) : nothing(found),
    pager("Pages", {
      Previous: offset > 0 && address("chats", { ...query, offset: Math.max(offset - PAGE, 0) }),
      Next: next_offset !== undefined && address("chats", { ...query, offset: next_offset }),
    }),
  );
}

/** @param {Clew.Chats} found */
function nothing({ coverage }) {
  return coverage.sessions + coverage.sessions_pending === 0
    ? empty("No chats yet", "Talk to Hermes; each chat can be found here as soon as it begins.")
    : empty("Nothing matches", "Try other words, or fewer filters.");
}

/** @param {Clew.Listed} chat @param {import("../place.js").Values} place */
function result({ session_id, name, when, source, topic, runs, relayed, turn, excerpts }, place) {
  const href = address("chats", { ...place, chat: session_id, turn, find: place.q });
  const isBrief = !place.q && !place.file;
  const quotes = excerpts
    .slice(0, isBrief ? 2 : undefined)
    .map(({ part, text }, at) =>
      el(
        "div.clew-excerpt",
        el("span.clew-faint", part !== excerpts[at - 1]?.part && SPEAKERS[part]),
        part.startsWith("tool") ? el("pre.clew-output", ...markup(text)) : markdown(text),
      ),
    );
  return el(
    "li.clew-tile.clew-result",
    { "data-brief": isBrief },
    el(
      "h4.clew-inline",
      link(href, el("bdi", ...markup(name)), { "data-chat": session_id }),
      relayed && tag("relayed"),
    ),
    facts(
      time(when),
      source,
      runs && count(runs, "run"),
      turn && turn > 1 && `turn ${turn}`,
      topic && said(topic),
    ),
    ...quotes,
  );
}
