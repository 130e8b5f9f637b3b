// What each feature has cost and saved, by day.

import { go } from "../place.js";
import { h } from "../ui/dom.js";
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

/** @param {Clew.Status} status @param {"calls" | "tokens"} unit */
export function spending(status, unit) {
  const title = "Model use by day";
  if (status.usage.length === 0) {
    const next =
      "Titles, hand-off notes and guidelines use the model. Hold a chat, and they show here.";
    return h(Panel, { title }, empty(`No model calls in ${DAYS} days`, next));
  }
  const aside = choice("Unit", { calls: "Calls", tokens: "Tokens" }, unit, (unit) =>
    go("overview", { unit }),
  );
  const cap = status.budget[`daily_${unit}`];
  return h(Panel, { title, aside }, chart({ ...byDay(status, unit), unit, cap }));
}

/** @param {Clew.Status} status */
export function added(status) {
  const title = "Tokens added";
  if (status.injected.length === 0) {
    const next = "Ask Hermes for something that a skill or a guideline covers.";
    return h(Panel, { title }, empty(`Nothing added in ${DAYS} days`, next));
  }
  const aside = `about ${count(status.today.injected_tokens, "token")} today`;
  return h(Panel, { title, aside }, chart({ ...byDay(status, "injected"), unit: "tokens" }));
}

/** @param {Clew.Status} status */
export function saved(status) {
  const title = "Tokens saved";
  const colour = status.features.findIndex((it) => it.name === "skills");
  if (status.saved.length === 0) {
    const list = /** @type {Clew.SkillDetails | null} */ (status.features[colour].details)?.index;
    const each = `about ${count(list?.saved_tokens ?? 0, "token")} in each request`;
    const next = !list?.saved_tokens
      ? "The compact list of skills saves tokens once there are many skills."
      : list.mode === "compact"
        ? `The compact list of skills saves ${each} of a new chat.`
        : `The compact list of skills would save ${each}: \`clew config skills.index compact\`.`;
    return h(Panel, { title }, empty(`Nothing saved in ${DAYS} days`, next));
  }
  const days = daysOf(status);
  const values = days.map((day) => status.saved.find((it) => it.day === day)?.tokens ?? 0);
  const series = [{ name: "compact list of skills", colour, values }];
  const aside = `about ${count(status.today.saved_tokens, "token")} today`;
  return h(Panel, { title, aside }, chart({ days, series, unit: "tokens" }));
}

/** @param {Clew.Status} status */
function daysOf(status) {
  const last = Date.parse(status.today.day);
  return Array.from({ length: DAYS }, (_, at) =>
    new Date(last - (DAYS - 1 - at) * DAY).toISOString().slice(0, 10),
  );
}

/** @param {Clew.Status} status @param {keyof ReturnType<typeof costOf>} measure */
function byDay(status, measure) {
  const days = daysOf(status);
  const series = status.features.map((feature, colour) => ({
    name: feature.name,
    colour,
    values: days.map((day) => costOf(status, feature, day)[measure]),
  }));
  return { days, series: series.filter(({ values }) => values.some(Boolean)) };
}
