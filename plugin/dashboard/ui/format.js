// Numbers, times and the engine's identifiers, in words.

const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto", style: "short" });
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** @param {number} number */
export const whole = (number) => WHOLE.format(number);

/** @param {number} number */
export const short = (number) => SHORT.format(number);

/** @param {number} share From 0 to 1. */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** `standing_down` becomes "standing down". @param {string} name */
export const spoken = (name) => name.replaceAll("_", " ");

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {Clew.Timestamp} at */
export function exactly(at) {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {Clew.Timestamp} at */
export function ago(at) {
  const age = Date.now() - Date.parse(at);
  if (age < MINUTE) return "just now";
  if (age < HOUR) return RELATIVE.format(-Math.floor(age / MINUTE), "minute");
  if (age < DAY) return RELATIVE.format(-Math.floor(age / HOUR), "hour");
  if (age < 30 * DAY) return RELATIVE.format(-Math.round(age / DAY), "day");
  return new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** @param {string} day As 2026-07-01. */
export function shortDay(day) {
  return new Date(day).toLocaleDateString("en", {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
}
