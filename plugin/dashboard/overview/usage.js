// What each feature has cost, by day.

import { h, React } from "../ui/dom.js";
import { count, DAY, sum } from "../ui/format.js";
import { choice } from "../ui/forms.js";
import { empty, Panel } from "../ui/parts.js";
import { chart } from "./chart.js";

/** As many as `clew status` reports. */
const DAYS = 14;

/** @param {Clew.Status} status @param {Clew.Feature} feature @param {string} [day] */
export function costOf(status, feature, day = status.today.day) {
  const spent = status.usage.filter((it) => it.day === day && feature.jobs.includes(it.job));
  const added = status.injected.filter((it) => it.day === day && it.feature === feature.name);
  return {
    calls: sum(spent.map((it) => it.calls)),
    failures: sum(spent.map((it) => it.failures)),
    tokens: sum(spent.map((it) => it.input_tokens + it.output_tokens)),
    injected: sum(added.map((it) => it.tokens)),
  };
}

/** @param {{status: Clew.Status}} props */
export function Spending({ status }) {
  const [unit, setUnit] = React.useState(/** @type {"calls" | "tokens"} */ ("calls"));
  const title = "Model use by day";
  if (status.usage.length === 0) {
    const next =
      "Titles, hand-off notes and lessons use the model. Hold a chat, and they show here.";
    return h(Panel, { title }, empty(`No model calls in ${DAYS} days`, next));
  }
  const aside = choice("Unit", { calls: "Calls", tokens: "Tokens" }, unit, (it) => setUnit(it));
  const cap = status.budget[`daily_${unit}`];
  return h(Panel, { title, aside }, chart({ ...byDay(status, unit), unit, cap }));
}

/** @param {{status: Clew.Status}} props */
export function Injection({ status }) {
  const title = "Added to chats";
  if (status.injected.length === 0) {
    const next = "Ask Hermes for something that a skill or a guideline covers.";
    return h(Panel, { title }, empty(`Nothing added in ${DAYS} days`, next));
  }
  const aside = `about ${count(status.today.injected_tokens, "token")} today`;
  return h(Panel, { title, aside }, chart({ ...byDay(status, "injected"), unit: "tokens" }));
}

/** @param {Clew.Status} status @param {keyof ReturnType<typeof costOf>} measure */
function byDay(status, measure) {
  const last = Date.parse(status.today.day);
  const days = Array.from({ length: DAYS }, (_, at) =>
    new Date(last - (DAYS - 1 - at) * DAY).toISOString().slice(0, 10),
  );
  const series = status.features.map((feature, colour) => ({
    name: feature.name,
    colour,
    values: days.map((day) => costOf(status, feature, day)[measure]),
  }));
  return { days, series: series.filter(({ values }) => values.some(Boolean)) };
}
