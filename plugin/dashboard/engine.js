// Runs `clew` commands. All data on the page comes through here.

import { profile } from "./host.js";
import { React } from "./ui/dom.js";

/**
 * @template T
 * @typedef {{data?: T, error?: string, previous?: T}} Answer
 *   `previous` answered the command before this one.
 */

/** Each asks again for one command on the page. @type {Set<() => Promise<void>>} */
const askers = new Set();

/**
 * A command's words. Values and operands stay text, even if they look like flags.
 * @param {string} name
 * @param {Record<string, string | number | boolean | undefined>} [options]
 * @param {string[]} operands
 */
export function command(name, options = {}, ...operands) {
  const flags = Object.entries(options)
    .filter(([, value]) => value !== false && value !== undefined)
    .map(([flag, value]) => (value === true ? `--${flag}` : `--${flag}=${value}`));
  return [...name.split(" "), ...flags, ...(operands.length ? ["--", ...operands] : [])];
}

/**
 * @template T
 * @param {string[]} args
 * @returns {Promise<{data?: T, error?: string}>}
 */
export async function run(args) {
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

/** Brings all that is on the page up to date. */
export async function refresh() {
  await Promise.all([...askers].map((ask) => ask()));
}

/**
 * A command's JSON, asked for again after each change and every `seconds` while the page is in
 * view. When a repeat fails, the last data stays beside the error.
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
  React.useEffect(() => {
    let [timer, asked, answered] = [0, 0, 0];
    const later = () => {
      clearTimeout(timer);
      if (seconds) timer = setTimeout(() => (document.hidden ? later() : ask()), seconds * 1000);
    };
    const ask = async () => {
      const round = ++asked;
      const outcome = await run(args);
      if (round < answered) return;
      answered = round;
      setState((last) => ({ key, data: last.key === key ? last.data : undefined, ...outcome }));
      later();
    };
    ask();
    askers.add(ask);
    return () => {
      answered = Infinity;
      askers.delete(ask);
      clearTimeout(timer);
    };
  }, [key, seconds]);
  return state.key === key ? state : { previous: state.data };
}
