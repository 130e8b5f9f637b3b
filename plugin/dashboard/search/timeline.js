// One chat's topics, titles and relays: `clew timeline`.

import { command, useCommand } from "../engine.js";
import { address, go, resumeAddress } from "../place.js";
import { el, h, React } from "../ui/dom.js";
import { count, exactly } from "../ui/format.js";
import { button, empty, facts, loaded, Panel, said } from "../ui/parts.js";

/** @typedef {import("../place.js").Parameters} Query */

/** @param {{chat: string, query: Query}} props */
export function Timeline({ chat, query }) {
  const frame = React.useRef(/** @type {HTMLElement | null} */ (null));
  // In a narrow window the timeline stands above the results, out of sight.
  React.useEffect(() => frame.current?.focus(), []);

  function close() {
    go("search", query);
    /** @type {HTMLElement | null} */
    const result = document.querySelector(`a[data-chat="${CSS.escape(chat)}"]`);
    result?.focus();
  }

  const onKeyDown = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && close();
  const answer = useCommand(command("timeline", {}, chat));
  return el(
    "div.clew-side",
    { ref: frame, tabIndex: -1, onKeyDown },
    h(
      Panel,
      { title: "Timeline", aside: button("Close", close) },
      loaded(answer, (/** @type {Clew.Timeline} */ timeline) => story(timeline, query)),
    ),
  );
}

/** @param {Clew.Timeline} timeline @param {Query} query */
function story({ session_id, title, source, turns, events }, query) {
  const items = events.map((event) => {
    const [label, text, note] = describe(event, query);
    const parts = [el("p.clew-label", label), el("p", text), facts(exactly(event.at), note)];
    return el("li", { "data-kind": event.kind }, ...parts);
  });
  const resume = el("a", { href: resumeAddress(session_id) }, "Resume this chat");
  return el(
    "div.clew-stack",
    el(
      "div",
      el("h4", el("strong", said(title ?? "Untitled"))),
      facts(source, count(turns, "turn"), resume),
    ),
    items.length > 0
      ? el("ol.clew-timeline", ...items)
      : empty("Nothing has happened yet", "Resume the chat, and its topics and titles show here."),
  );
}

/**
 * @param {Clew.Event} event
 * @param {Query} query
 * @returns {[label: string, text: Hermes.Child, note?: Hermes.Child]}
 */
function describe(event, query) {
  switch (event.kind) {
    case "topic": {
      const { first_turn: first, last_turn: last } = event;
      const turns = first === last ? `turn ${first}` : `turns ${first}–${last}`;
      return ["Topic", said(event.label || "No clear subject"), turns];
    }
    case "title":
      return [
        event.old_title ? "Renamed" : "Titled",
        said(event.title ?? "No title"),
        said(event.reason),
      ];
    default: {
      const href = address("search", { ...query, chat: event.session_id });
      const label = event.kind === "earlier_chat" ? "Relayed from" : "Relayed to";
      return [label, el("a", { href }, said(event.title ?? "Untitled"))];
    }
  }
}
