// The latest route: its confidence, its skills and its three stages.

import { el, h } from "../ui/dom.js";
import { capitalised, percent } from "../ui/format.js";
import { empty, facts, Panel, time } from "../ui/parts.js";
import { silence, suggestions } from "./suggestions.js";

/** @type {Record<string, string>} */
const STAGES = { intent: "Intent signal", evidence: "Evidence review", context: "Context ready" };

/** @param {Clew.Stats} stats */
export function latestRoute({ latest, diagnostics }) {
  const title = "Latest route";
  if (!latest) {
    const next =
      diagnostics.catalog.offered > 0
        ? "Ask Hermes to do something, and its route shows here. Or try a request below."
        : "This profile has no skills to choose from. `hermes skills browse` finds some.";
    return h(Panel, { title }, empty("Nothing routed yet", next));
  }
  const { skills, loaded } = latest;
  return h(
    Panel,
    { title, aside: facts(time(latest.at), latest.platform) },
    el(
      "div.clew-hero",
      ring(latest.confidence),
      skills.length > 0 ? suggestions(skills, loaded) : el("strong", silence(latest.silence)),
      el("ol.clew-stages", ...latest.stages.map(stage)),
    ),
  );
}

/** @param {number} confidence */
function ring(confidence) {
  const circle = { cx: 50, cy: 50, r: 45, pathLength: 1 };
  return el(
    "div.clew-ring",
    {
      role: "meter",
      "aria-label": "Route confidence",
      "aria-valuenow": Math.round(confidence * 100),
    },
    el(
      "svg",
      { viewBox: "0 0 100 100", "aria-hidden": true },
      el("circle", circle),
      el("circle.clew-arc", { ...circle, strokeDasharray: `${confidence} 1` }),
    ),
    el("div", el("p.clew-figure", percent(confidence)), el("p.clew-faint", "confidence")),
  );
}

/** @param {Clew.Latest["stages"][number]} stage */
function stage({ name, passed, detail }) {
  const mark = { role: "img", "aria-label": passed ? "passed" : "not passed" };
  return el(
    "li",
    { "data-tone": passed ? "good" : "plain" },
    el("h4.clew-label", el("span.clew-mark", mark, passed ? "✓" : "–"), STAGES[name] ?? name),
    el("p.clew-faint", capitalised(detail)),
  );
}
