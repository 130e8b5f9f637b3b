// A box to try a request in: `clew skills route`.

import { command, useCommand } from "../engine.js";
import { el, h, React } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { input, submit, submitted } from "../ui/forms.js";
import { loaded, Panel, said, table } from "../ui/parts.js";
import { silence, suggestions } from "./suggestions.js";

const OTHERS_SHOWN = 4;

export function Trial() {
  const [tried, setTried] = React.useState({ request: "", round: 0 });
  const onSubmit = submitted(({ request }) => setTried({ request, round: tried.round + 1 }));
  const placeholder = "Pull the tables out of this PDF";
  return h(
    Panel,
    { title: "Try a request", aside: "Not recorded, and no model is called" },
    el(
      "form.clew-ask",
      { onSubmit },
      input({ name: "request", "aria-label": "Request", placeholder, required: true }),
      submit("Route"),
    ),
    el(
      "div",
      { "aria-live": "polite" },
      tried.request && h(Outcome, { key: tried.round, request: tried.request }),
    ),
  );
}

/** @param {{request: string}} props */
function Outcome({ request }) {
  const answer = useCommand(command("skills route", { explain: true }, request));
  return loaded(answer, (/** @type {Clew.Route} */ route) => {
    const others = route.explanation.considered
      .filter((it) => it.verdict !== "chosen")
      .slice(0, OTHERS_SHOWN)
      .map((it) => [said(it.name), it.reason, percent(it.confidence)]);
    return el(
      "div.clew-stack",
      route.skills.length > 0 ? suggestions(route.skills) : el("strong", silence(route.silence)),
      others.length > 0 && table(["Passed over", "Why", "Confidence"], others, 2),
    );
  });
}
