// Commands that change something: one at a time, with their progress and their outcome.

import { refresh, run } from "../engine.js";
import { announce } from "./access.js";
import { el, h, React } from "./dom.js";
import { button, failure, Progress, prose } from "./parts.js";

/** @typedef {ReturnType<typeof useAction>} Action */

export function useAction() {
  const [state, setState] = React.useState(
    /** @type {{doing?: string, done?: string | void, error?: string}} */ ({}),
  );
  const isRunning = React.useRef(false);

  /**
   * @template T
   * @param {string} doing Such as "Saving".
   * @param {string[][]} commands Each runs if the one before it has succeeded.
   * @param {(data: T) => string | void} [finish] Gets the last one's JSON, and says what was done.
   */
  async function start(doing, commands, finish) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ doing });
    announce(`${doing}…`);
    /** @type {{data?: T, error?: string}} */
    let outcome = {};
    for (const words of commands) if (!outcome.error) outcome = await run(words);
    const done = outcome.data === undefined ? undefined : finish?.(outcome.data);
    await refresh();
    isRunning.current = false;
    setState({ done, error: outcome.error });
    announce(outcome.error ? "" : done || "Done");
  }

  const { doing, done, error } = state;
  const note = doing ? h(Progress, { label: doing }) : done && prose(done);
  return {
    start,
    clear: () => setState({}),
    /** For its buttons. Unlike `disabled`, this leaves them the focus. */
    busy: { "aria-disabled": Boolean(doing) },
    outcome: error ? failure(error) : note ? el("div.clew-outcome", note) : null,
  };
}

/**
 * Asks before something that costs or cannot be taken back. The focus starts on the question.
 * @param {{question: string, yes: string, confirm: () => void, cancel: () => void}} props
 */
export function Confirmation({ question, yes, confirm, cancel }) {
  const frame = React.useRef(/** @type {HTMLElement | null} */ (null));
  React.useEffect(() => frame.current?.focus(), []);
  return el(
    "div.clew-notice",
    { ref: frame, tabIndex: -1, role: "group", "aria-label": question, "data-tone": "warn" },
    prose(question),
    el("div.clew-inline", button(yes, confirm), button("Cancel", cancel)),
  );
}
