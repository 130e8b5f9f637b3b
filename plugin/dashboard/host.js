// The profile that the tab works on, and Hermes' own pages.

let chosen = "";

/**
 * Hermes writes its switcher's choice into the address only after a page has mounted, and its own
 * links drop it again. Another choice mounts the tab anew.
 */
export async function learnProfile() {
  await new Promise((resume) => setTimeout(resume));
  chosen = new URLSearchParams(location.search).get("profile") ?? "";
}

/** Empty for the server's own. */
export const profile = () => chosen;

/** @param {string} page @param {Record<string, string>} [parameters] */
export function hermesAddress(page, parameters) {
  const query = String(new URLSearchParams({ ...parameters, ...(chosen && { profile: chosen }) }));
  return `${window.__HERMES_BASE_PATH__ ?? ""}/${page}${query && `?${query}`}`;
}
