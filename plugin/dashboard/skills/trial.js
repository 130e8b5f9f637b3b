// A box to try a request in: `clew skills route --explain`.

import { command, refresh, useCommand } from "../engine.js";
import { useKept } from "../kept.js";
import { address, go } from "../place.js";
import { el, h } from "../ui/dom.js";
import { capitalised, percent } from "../ui/format.js";
import { input, submit, submitted } from "../ui/forms.js";
import { facts, link, loaded, Panel, said, tag } from "../ui/parts.js";
import { confidenceBar, silence } from "./suggestions.js";

const OTHERS_SHOWN = 4;

/** @param {{request: string}} props */
export function Trial({ request }) {
  const [typed = request, setTyped] = /** @type {ReturnType<typeof useKept<string>>} */ (
    useKept("trial")
  );
  const onSubmit = submitted(() => {
    go("skills", { request: typed });
    setTyped(undefined);
    if (typed === request) refresh();
  });
  const placeholder = "Pull the tables out of this PDF";
  return h(
    Panel,
    { title: "Try a request", aside: "Not recorded, and no model is called" },
    el(
      "form.clew-ask",
      { onSubmit },
      input(typed, setTyped, { "aria-label": "Request", placeholder, required: true }),
      submit("Route"),
    ),
    el("div", { "aria-live": "polite" }, request && h(Outcome, { request })),
  );
}

/** @param {{request: string}} props */
function Outcome({ request }) {
  const answer = useCommand(command("skills route", { explain: true }, request));
  return loaded(answer, (/** @type {Clew.Route} */ route) => {
    const { considered, threshold } = route.explanation;
    const chosen = considered.filter((it) => it.verdict === "chosen");
    const others = considered.filter((it) => it.verdict !== "chosen").slice(0, OTHERS_SHOWN);
    const setting = link(
      address("settings", { find: "skills.threshold" }),
      `threshold of ${percent(threshold)}`,
    );
    return el(
      "div.clew-stack",
      chosen.length === 0 && el("strong", silence(route.silence)),
      considered.length > 0 && el("ul.clew-list", ...[...chosen, ...others].map(candidate)),
      considered.length > 0 &&
        el("p.clew-faint", "A skill is named only if its confidence reaches the ", setting, "."),
    );
  });
}

/** @param {Clew.Considered} skill */
function candidate({ name, verdict, reason, words, confidence }) {
  const isChosen = verdict === "chosen";
  return el(
    "li.clew-row",
    el(
      "div",
      el(
        "div.clew-inline",
        el("strong", said(name)),
        isChosen ? tag("named", "good") : tag("passed over"),
      ),
      facts(
        reason !== verdict && said(capitalised(reason)),
        words.length > 0 ? said(`Matched words: ${words.join(", ")}`) : "No word in common",
      ),
    ),
    confidenceBar(confidence),
  );
}
