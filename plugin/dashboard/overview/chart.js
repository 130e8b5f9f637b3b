// Stacked bars by day, with the same figures as a table.

import { el } from "../ui/dom.js";
import { capitalised, percent, short, shortDay, sum, whole } from "../ui/format.js";
import { table } from "../ui/parts.js";

/** A cap this far above the busiest day would flatten the bars, so it is named instead of drawn. */
const FARTHEST_CAP = 3;

/**
 * @param {object} chart
 * @param {string[]} chart.days
 * @param {{name: string, colour: number, values: number[]}[]} chart.series
 * @param {string} chart.unit
 * @param {number} [chart.cap]
 */
export function chart({ days, series, unit, cap }) {
  const totals = days.map((_, at) => sum(series.map(({ values }) => values[at])));
  const peak = Math.max(...totals, 1);
  const drawnCap = cap && cap <= peak * FARTHEST_CAP ? cap : 0;
  const top = Math.max(peak, drawnCap);
  /** @param {number} value */
  const height = (value) => ({ height: `${(100 * value) / top}%` });

  const columns = days.map((day, at) => {
    const used = series.filter(({ values }) => values[at] > 0);
    const lines = used.map(({ name, values }) => `${capitalised(name)}: ${whole(values[at])}`);
    return el(
      "div.clew-day",
      { title: [`${shortDay(day)}: ${whole(totals[at])} ${unit}`, ...lines].join("\n") },
      ...used.map((it) => el("i", { "data-series": it.colour, style: height(it.values[at]) })),
    );
  });
  const busiest = `Busiest day: ${whole(peak)} ${unit}`;
  const summary = cap ? `${busiest}, ${percent(peak / cap)} of the cap of ${whole(cap)}` : busiest;
  const rows = days.flatMap((day, at) => {
    const figures = [...series.map(({ values }) => values[at]), totals[at]];
    return totals[at] > 0 ? [[shortDay(day), ...figures.map(whole)]] : [];
  });

  return el(
    "figure.clew-chart",
    el(
      "div.clew-plot",
      { role: "img", "aria-label": summary },
      el("div.clew-scale", el("span", short(top)), el("span", "0")),
      el(
        "div.clew-days",
        drawnCap > 0 && el("div.clew-cap", { style: height(drawnCap) }, "cap"),
        ...columns,
      ),
      el("div.clew-row.clew-dates", el("span", shortDay(days[0])), el("span", "Today")),
    ),
    el(
      "ul.clew-legend",
      ...series.map((it) => el("li", { "data-series": it.colour }, capitalised(it.name))),
    ),
    el(
      "details",
      el("summary.clew-faint", summary),
      table(["Day", ...series.map((it) => capitalised(it.name)), "Total"], rows.reverse()),
    ),
  );
}
