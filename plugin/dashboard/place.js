// Where the user is. It lives in the address, so that Back, reloading and bookmarks work.

import { React } from "./ui/dom.js";

/** @typedef {Record<string, string>} Parameters */

/** @param {string} page @param {Parameters} [parameters] */
export function address(page, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, it]) => it)));
  return query ? `#${page}?${query}` : `#${page}`;
}

/** @param {string} page @param {Parameters} [parameters] */
export function go(page, parameters) {
  location.hash = address(page, parameters);
}

/** @returns {{name: string, parameters: Parameters}} */
export function usePlace() {
  const [hash, setHash] = React.useState(location.hash);
  React.useEffect(() => {
    const follow = () => setHash(location.hash);
    window.addEventListener("hashchange", follow);
    // Hermes' own links change the address without a `hashchange`.
    window.navigation?.addEventListener("currententrychange", follow);
    return () => {
      window.removeEventListener("hashchange", follow);
      window.navigation?.removeEventListener("currententrychange", follow);
    };
  }, []);
  const [name, ...query] = hash.slice(1).split("?");
  return { name, parameters: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** The profile chosen in Hermes' switcher; empty for the server's own. */
export function profile() {
  return new URLSearchParams(location.search).get("profile") ?? "";
}

/** Hermes' own page for going on with a chat. @param {string} session */
export function resumeAddress(session) {
  const query = new URLSearchParams({ resume: session, ...(profile() && { profile: profile() }) });
  return `${window.__HERMES_BASE_PATH__ ?? ""}/chat?${query}`;
}
