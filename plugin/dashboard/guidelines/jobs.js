// The two jobs that spend model calls. Each states its cost before it starts.

import { command } from "../engine.js";
import { Confirmation, useAction } from "../ui/action.js";
import { el, h, React } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { button } from "../ui/parts.js";

const JOBS = { learn: "Learn from past chats", tidy: "Merge duplicates" };

export function Jobs() {
  const action = useAction();
  const [offer, setOffer] = React.useState(
    /** @type {{job: string, question: string} | null} */ (null),
  );

  /** @param {string} job */
  const estimate = (job) =>
    action.start(
      "Working out the cost",
      [command(`guidelines ${job}`, { "dry-run": true })],
      (/** @type {Clew.Job} */ { estimate }) => {
        setOffer(estimate.calls > 0 ? { job, question: cost(estimate) } : null);
        if (estimate.calls === 0) return "There is nothing to do.";
      },
    );

  /** @param {string} job */
  function start(job) {
    setOffer(null);
    const queued = "Queued. It runs while no chat uses the model; Overview counts what is waiting.";
    action.start("Queueing", [command(`guidelines ${job}`, { yes: true })], () => queued);
  }

  return el(
    "div.clew-stack",
    el(
      "div.clew-inline",
      ...Object.entries(JOBS).map(([job, label]) =>
        button(label, () => estimate(job), action.busy),
      ),
    ),
    offer &&
      h(Confirmation, {
        key: offer.job,
        question: offer.question,
        yes: "Go ahead",
        confirm: () => start(offer.job),
        cancel: () => setOffer(null),
      }),
    action.outcome,
  );
}

/** @param {Clew.Job["estimate"]} estimate */
function cost({ calls, sessions, tokens, days }) {
  if (!sessions || !tokens) return `This takes up to ${count(calls, "model call")}.`;
  const spread =
    days && days > 1 ? ` The daily budget spreads that over ${count(days, "day")}.` : "";
  return `Reading ${count(sessions, "chat")} takes ${count(calls, "model call")} and about ${count(tokens, "token")}.${spread}`;
}
