// Runs `clew` commands. All data on the page comes through here.

import { profile } from "./place.js";
import { React } from "./ui/dom.js";

/**
 * @template T
 * @typedef {{data?: T, error?: string, reload: () => void}} Answer
 */

/**
 * A command's words. Values and operands stay text, even if they look like flags.
 * @param {string} name
 * @param {Record<string, string | number | boolean>} [options]
 * @param {string[]} operands
 */
export function command(name, options = {}, ...operands) {
  const flags = Object.entries(options)
    .filter(([, value]) => value !== false)
    .map(([flag, value]) => (value === true ? `--${flag}` : `--${flag}=${value}`));
  return [...name.split(" "), ...flags, ...(operands.length ? ["--", ...operands] : [])];
}

/**
 * @template T
 * @param {string[]} args
 * @returns {Promise<{data?: T, error?: string}>}
 */
export async function run(args) {
  // Hermes writes the chosen profile into the address only after a page has mounted.
  await new Promise((resume) => setTimeout(resume));
  const url = `/api/plugins/clew/command?profile=${encodeURIComponent(profile())}`;
  const headers = { "Content-Type": "application/json" };
  try {
    const request = { method: "POST", headers, body: JSON.stringify({ args }) };
    return { data: /** @type {T} */ (await window.__HERMES_PLUGIN_SDK__.fetchJSON(url, request)) };
  } catch (error) {
    return { error: explain(error) };
  }
}

/** @param {unknown} error */
function explain(error) {
  if (error instanceof TypeError) return "Hermes does not answer. Is `hermes dashboard` running?";
  const message = error instanceof Error ? error.message : String(error);
  // Hermes 0.19 throws the status and the body as they came.
  const detail = /^\d+: \{"detail":(".*")\}$/s.exec(message);
  return detail ? JSON.parse(detail[1]) : message;
}

/**
 * A command's JSON, asked for again every `seconds` while the page is in view. When a repeat
 * fails, the last data stays beside the error.
 * @template T
 * @param {string[]} args
 * @param {number} [seconds]
 * @returns {Answer<T>}
 */
export function useCommand(args, seconds) {
  const key = JSON.stringify(args);
  const [state, setState] = React.useState(
    /** @type {{key?: string, data?: T, error?: string}} */ ({}),
  );
  const [round, setRound] = React.useState(0);
  React.useEffect(() => {
    let wanted = true;
    let timer = 0;
    const later = () => {
      if (seconds) timer = setTimeout(() => (document.hidden ? later() : ask()), seconds * 1000);
    };
    const ask = async () => {
      const outcome = await run(args);
      if (!wanted) return;
      setState((last) => ({ key, data: last.key === key ? last.data : undefined, ...outcome }));
      later();
    };
    ask();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key, round, seconds]);
  return { ...(state.key === key && state), reload: () => setRound((count) => count + 1) };
}
