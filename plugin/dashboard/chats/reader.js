// One chat, opened at a turn, beside its outline.

import { command, useCommand } from "../engine.js";
import { keep } from "../kept.js";
import { address, countIn, go, replace } from "../place.js";
import { el, h, React } from "../ui/dom.js";
import { link, loaded, Progress, pager, said } from "../ui/parts.js";
import { Note } from "./note.js";
import { Outline } from "./outline.js";
import { Turn } from "./turn.js";

/** @typedef {(changes: import("../place.js").Values) => string} Move The address of another spot in this chat. */

/** @param {{chat: string, place: import("../place.js").Parameters}} props */
export function Reader({ chat, place }) {
  const { chat: _, turn: __, find = "", note, ...list } = place;
  const turn = countIn(place.turn);
  /** @type {import("../engine.js").Answer<Clew.Chat>} */
  const answer = useCommand(command("view chat", { turn, find }, chat));
  const page = answer.data ?? answer.previous;
  const frame = React.useRef(/** @type {HTMLElement | null} */ (null));
  /** @type {Move} */
  const at = (changes) => address("chats", { ...place, note: "", ...changes });
  // Without a turn, a search opens at its first match.
  const target = turn || (answer.data?.matches[0] ?? 0);

  React.useEffect(() => keep("opened", chat), []);
  React.useEffect(() => {
    if (!answer.data || note || !frame.current) return;
    if (turn !== target) replace(at({ turn: target }));
    else reveal(frame.current, turn);
  }, [answer.data && JSON.stringify([turn, find, note])]);

  /** @param {KeyboardEvent} event */
  function onKeyDown({ key, target }) {
    if (key === "Escape" && !(/** @type {Element} */ (target).closest("form"))) go("chats", list);
  }

  return el(
    "div.clew-stack.clew-reader",
    { ref: frame, onKeyDown },
    el(
      "div.clew-row.clew-top",
      link(address("chats", list), "← Chats"),
      page && el("h3", { tabIndex: -1 }, said(page.name)),
      page && !answer.data && !answer.error && h(Progress, { label: "Loading" }),
      page && find && matches(page.matches, turn, at),
    ),
    loaded({ ...answer, data: page }, (page) =>
      el(
        "div.clew-split",
        h(Outline, { page, turn, find, at }),
        el(
          "div.clew-stack",
          note && h(Note, { chat, back: at({}) }),
          pager("Earlier", {
            "Earlier turns": page.earlier !== null && at({ turn: page.earlier }),
          }),
          page.turns.map((it) =>
            h(Turn, { key: it.turn, page, turn: it, find, isTarget: it.turn === turn && turn > 0 }),
          ),
          pager("Later", { "Later turns": page.later !== null && at({ turn: page.later }) }),
        ),
      ),
    ),
  );
}

/** Shows a turn's best match, or else its start. @param {HTMLElement} frame @param {number} turn */
function reveal(frame, turn) {
  /** @type {HTMLElement | null} */
  const spot = frame.querySelector('article[aria-current="true"]') ?? frame.querySelector("h3");
  // Whoever steps through the matches stays on that link.
  const keepsFocus = document.activeElement?.closest('.clew-top nav, [role="tab"]');
  if (!keepsFocus) spot?.focus({ preventScroll: true });
  (turn > 1 ? spot : frame.closest(".clew"))?.scrollIntoView();

  const lines = spot?.querySelectorAll(
    '[data-best="true"] :is(p, li, pre, td, .clew-call > summary):has(mark)',
  );
  const marked = (/** @type {Element} */ line) =>
    new Set([...line.querySelectorAll("mark")].map((it) => it.textContent)).size;
  const [best] = [...(lines ?? [])].sort((one, other) => marked(other) - marked(one));
  const mark = best?.querySelector("mark");
  if (mark && mark.getBoundingClientRect().bottom > 0.8 * window.innerHeight)
    mark.scrollIntoView({ block: "center" });
}

/** Steps through the turns that match, round and round. @param {number[]} turns @param {number} turn @param {Move} at */
function matches(turns, turn, at) {
  if (turns.length === 0) return el("span.clew-faint", "No match");
  const step = (
    /** @type {string} */ sign,
    /** @type {string} */ name,
    /** @type {number | undefined} */ to,
  ) => link(at({ turn: to }), sign, { className: "clew-link-button", "aria-label": name });
  return el(
    "nav.clew-inline",
    { "aria-label": "Matches" },
    el("span.clew-faint", `${turns.indexOf(turn) + 1 || "–"} of ${turns.length}`),
    step("↑", "Previous match", turns.findLast((it) => it < turn) ?? turns.at(-1)),
    step("↓", "Next match", turns.find((it) => it > turn) ?? turns[0]),
  );
}
