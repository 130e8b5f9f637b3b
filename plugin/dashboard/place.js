// Where the user is. It lives in the address, so that Back, reloading and bookmarks work.

import { keep, kept } from "./kept.js";
import { React } from "./ui/dom.js";

/** @typedef {Record<string, string | undefined>} Parameters */
/** @typedef {Record<string, string | number | null | undefined>} Values Empty ones are left out. */

/** Bookmarks may hold the names that these pages had before. @type {Parameters} */
const RENAMED = { search: "chats", routing: "skills" };
const MOVED = "clew-moved";

/** @param {string} page @param {Values} [parameters] */
export function address(page, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  const query = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return query ? `#${page}?${query}` : `#${page}`;
}

/** @param {string} page @param {Values} [parameters] */
export function go(page, parameters) {
  location.hash = address(page, parameters);
  window.dispatchEvent(new Event(MOVED));
}

/** Changes the address without a step in the history, as for each key typed. @param {string} hash */
export function replace(hash) {
  history.replaceState(history.state, "", hash);
  window.dispatchEvent(new Event(MOVED));
}

/** Goes to where the user last was on a page. @param {string} page */
export function returnTo(page) {
  go(page, kept(`place/${page}`));
}

/** @param {() => void} follow */
function watch(follow) {
  const stop = new AbortController();
  for (const event of ["hashchange", MOVED]) window.addEventListener(event, follow, stop);
  // Hermes' own links change the address without a `hashchange`.
  window.navigation?.addEventListener("currententrychange", follow, stop);
  return () => stop.abort();
}

/** @returns {{name: string, parameters: Parameters}} */
export function usePlace() {
  const written = React.useSyncExternalStore(watch, () => location.hash);
  // Hermes' link to the tab names no page.
  const hash = written || (kept("place") ?? "");
  const [page, ...query] = hash.slice(1).split("?");
  const name = RENAMED[page] ?? page;
  const parameters = Object.fromEntries(new URLSearchParams(query.join("?")));
  const own = React.useRef(location.pathname);
  React.useEffect(() => {
    if (!written && hash && location.pathname === own.current) replace(hash);
    keep("place", hash);
    keep(`place/${name}`, parameters);
  }, [written]);
  return { name, parameters };
}

/** A count in the address, which may have been typed by hand. @param {string} [text] */
export const countIn = (text) => (/^\d{1,9}$/.test(text ?? "") ? Number(text) : 0);
