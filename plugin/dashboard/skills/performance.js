// The performance grid.

import { el } from "../ui/dom.js";
import { count, percent, short, whole } from "../ui/format.js";

/** @param {Clew.Performance} it */
export function performanceGrid(it) {
  const { confidence, milliseconds } = it;
  const tiles = [
    [
      "Routed",
      whole(it.routed),
      `of ${count(it.decisions, "turn")} in ${count(it.sessions, "chat")}`,
    ],
    [
      "Followed",
      it.routed ? percent(it.followed / it.routed) : "–",
      `of the hints; ${count(it.missed, "turn")} missed`,
    ],
    ["Accepted", whole(it.accepted), `${count(it.rejected, "candidate")} rejected`],
    [
      "Confidence",
      confidence ? percent(confidence.mean) : "–",
      confidence
        ? `mean; from ${percent(confidence.min)} to ${percent(confidence.max)}`
        : "no skill named yet",
    ],
    ["Over budget", whole(it.over_budget), `${count(it.overflows, "turn")} lost a required skill`],
    [
      "Fallbacks",
      whole(it.rescues + it.reminders),
      `${count(it.rescues, "rescue")}, ${count(it.reminders, "reminder")}`,
    ],
    ["Tokens added", short(it.estimated_tokens), `${count(it.repeats, "repeat")} spared`],
    [
      "Time to route",
      milliseconds ? `${short(milliseconds.median)} ms` : "–",
      `median; ${count(it.undelivered, "hint")} came late`,
    ],
  ];
  const items = tiles.map(([label, figure, note]) =>
    el(
      "li.clew-tile",
      el("h3.clew-label", label),
      el("p.clew-figure", figure),
      el("p.clew-faint", note),
    ),
  );
  return el("ul.clew-figures", { "aria-label": "Performance" }, ...items);
}
