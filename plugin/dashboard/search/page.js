// Search: `clew search`, beside the timeline of the chosen chat.

import { command, useCommand } from "../engine.js";
import { go } from "../place.js";
import { el, h, React } from "../ui/dom.js";
import { choice, input, submit, submitted } from "../ui/forms.js";
import { loaded } from "../ui/parts.js";
import { MOST, Results } from "./results.js";
import { Timeline } from "./timeline.js";

/** What an empty box searches for: a date alone lists chats. */
const RECENT = "last 365 days";
const PERIODS = { "": "Any time", "7d": "7 days", "30d": "30 days", "365d": "1 year" };
const ORDERS = { "": "Best", newest: "Newest", oldest: "Oldest" };

/** @param {{parameters: import("../place.js").Parameters}} props */
export function Search({ parameters }) {
  const { q = "", after = "", sort = "", chat = "" } = parameters;
  const [typed, setTyped] = React.useState(q);
  const [round, setRound] = React.useState(0);
  React.useEffect(() => setTyped(q), [q]);

  const onSubmit = submitted(() => {
    // The same words again would leave the address as it is.
    if (typed.trim() === q) setRound(round + 1);
    go("search", { q: typed.trim(), after, sort });
  });
  const field = input({
    type: "search",
    "aria-label": "Search past chats",
    placeholder: 'A question, some words, "a phrase", last week…',
    value: typed,
    onChange: (/** @type {{target: HTMLInputElement}} */ event) => setTyped(event.target.value),
  });
  return el(
    "div.clew-stack",
    el("form.clew-ask", { role: "search", onSubmit }, field, submit("Search")),
    el(
      "div.clew-inline",
      choice("Period", PERIODS, after, (after) => go("search", { q, after, sort })),
      choice("Order", ORDERS, sort, (sort) => go("search", { q, after, sort })),
    ),
    el(
      chat ? "div.clew-split" : "div",
      h(Found, { key: JSON.stringify([q, after, sort, round]), query: { q, after, sort }, chat }),
      chat && h(Timeline, { key: chat, chat, query: { q, after, sort } }),
    ),
  );
}

/** @param {{query: import("../place.js").Parameters, chat: string}} props */
function Found({ query, chat }) {
  const options = {
    limit: MOST,
    after: query.after || false,
    sort: query.sort || (!query.q && "newest"),
  };
  const answer = useCommand(command("search", options, query.q || RECENT));
  return loaded(answer, (/** @type {Clew.Report} */ report) => h(Results, { report, query, chat }));
}
