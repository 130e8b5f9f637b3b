// Beside a chat: what can be done with it, its tasks, its hints, and its titles and relays.

import { command, useCommand } from "../engine.js";
import { useKept } from "../kept.js";
import { el, h } from "../ui/dom.js";
import { count, exactly } from "../ui/format.js";
import { input, submitted } from "../ui/forms.js";
import { facts, link, said } from "../ui/parts.js";
import { Actions } from "./actions.js";

/** @typedef {import("./reader.js").Move} Move */

/** @param {{page: Clew.Chat, turn: number, find: string, at: Move}} props */
export function Outline({ page, turn, find, at }) {
  const { session_id, tasks, advised } = page;
  /** @type {import("../engine.js").Answer<Clew.Timeline>} */
  const { data: timeline } = useCommand(command("timeline", {}, session_id));
  const [typed, setTyped] = /** @type {ReturnType<typeof useKept<string>>} */ (
    useKept(`find/${session_id}`)
  );
  const onSubmit = submitted(() => {
    location.hash = at({ find: typed ?? find, turn: "" });
    setTyped(undefined);
  });
  const label = "Find in this chat";

  const items = tasks.map(({ first_turn: first, last_turn: last, label }) => {
    const isCurrent = first <= Math.max(turn, 1) && turn <= last;
    return el(
      "li",
      link(at({ turn: first }), said(label || "No clear subject"), { "aria-current": isCurrent }),
      facts(first === last ? `turn ${first}` : `turns ${first}–${last}`),
    );
  });
  const events = (timeline?.events ?? []).flatMap((event) => describe(event, at));
  return el(
    "aside.clew-stack.clew-side",
    { "aria-label": "About this chat" },
    facts(
      exactly(page.started_at),
      page.source,
      count(page.turn_count, "turn"),
      page.project && said(page.project),
    ),
    h(Actions, { page, at }),
    el(
      "form",
      { onSubmit },
      input(typed ?? find, setTyped, { type: "search", "aria-label": label, placeholder: label }),
    ),
    section("Tasks", "ol.clew-timeline", items),
    section(
      "Turns with hints",
      "ul.clew-inline",
      advised.map((it) =>
        el(
          "li",
          link(at({ turn: it }), it, { className: "clew-link-button", "aria-label": `Turn ${it}` }),
        ),
      ),
    ),
    section("Titles and relays", "ol.clew-list", events),
  );
}

/** @param {string} title @param {string} list @param {Hermes.Child[]} items */
function section(title, list, items) {
  return (
    items.length > 0 &&
    el("section", el("h4.clew-label", title), el(list, { "aria-label": title }, ...items))
  );
}

/** @param {Clew.Event} event @param {Move} at */
function describe(event, at) {
  if (event.kind === "topic") return [];
  if (event.kind === "title") {
    return el(
      "li",
      el("p", said(event.title ?? "No title")),
      facts(said(event.reason), exactly(event.at)),
    );
  }
  const [label, unnamed] =
    event.kind === "earlier_chat"
      ? ["Relayed from ", "an earlier chat"]
      : ["Relayed to ", "a later chat"];
  const other = link(
    at({ chat: event.session_id, turn: "", find: "" }),
    said(event.title ?? unnamed),
  );
  return el("li", el("p", label, other), facts(exactly(event.at)));
}
