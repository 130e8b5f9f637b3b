// What keeps the whole tab safe for a hasty pointer, and usable by keyboard and screen reader.

import { el } from "./dom.js";

const ANNOUNCER = "clew-announcer";
const DOUBLE_CLICK = { milliseconds: 500, pixels: 6 };

/** @type {MouseEvent | undefined} */
let lastPress;

/**
 * A button may change the page, so the second half of a double click could hit anything.
 * @param {MouseEvent} event
 */
export function ignoreSecondClick(event) {
  const isByKey = event.detail === 0;
  if (isByKey) return;
  const isSecond =
    lastPress &&
    event.timeStamp - lastPress.timeStamp < DOUBLE_CLICK.milliseconds &&
    Math.hypot(event.clientX - lastPress.clientX, event.clientY - lastPress.clientY) <
      DOUBLE_CLICK.pixels;
  if (isSecond) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastPress = /** @type {Element} */ (event.target).closest("button") ? event : undefined;
  }
}

/**
 * A `ref`. When the focused element goes, the nearest that held it takes the focus.
 * @param {HTMLElement | null} root
 */
export function keepFocusIn(root) {
  if (!root) return;
  /** @type {HTMLElement[]} */
  let path = [];
  root.addEventListener("focusin", (event) => {
    path = event.composedPath().filter((it) => it instanceof HTMLElement);
  });
  new MutationObserver(() => {
    if (path[0]?.isConnected === false && document.activeElement === document.body) {
      const holder = path.find((it) => root.contains(it));
      holder?.setAttribute("tabindex", "-1");
      holder?.focus({ preventScroll: true });
    }
  }).observe(root, { childList: true, subtree: true });
}

/** A screen reader notices changes only in a region that was there before them. */
export const announcer = () => el("div.clew-unseen", { id: ANNOUNCER, "aria-live": "polite" });

/** @param {string} text */
export function announce(text) {
  document.getElementById(ANNOUNCER)?.replaceChildren(text);
}
