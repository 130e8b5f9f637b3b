// What every page is shown with.

import { refresh } from "../engine.js";
import { hermesAddress } from "../host.js";
import { address } from "../place.js";
import { components, el, h, React } from "./dom.js";
import { ago, exactly, whole } from "./format.js";

/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/** @param {{title: string, aside?: Hermes.Child, children?: Hermes.Child}} props */
export function Panel({ title, aside, children }) {
  const id = React.useId();
  const style = { background: "var(--component-card-background, var(--clew-card))" };
  return h(
    components.Card,
    { className: "clew-panel", style, role: "region", "aria-labelledby": id },
    el("header", h(components.CardTitle, { id }, title), aside && el("div.clew-faint", aside)),
    el("div.clew-stack", children),
  );
}

/**
 * Shows a command's data once it is there, and its error if there is one.
 * @template T
 * @param {import("../engine.js").Answer<T>} answer
 * @param {(data: T) => Hermes.Child} show
 */
export function loaded({ data, error }, show) {
  return el(
    "div.clew-stack",
    error && failure(error, button("Try again", refresh)),
    data
      ? show(data)
      : !error && el("div.clew-loading", { role: "status" }, h(Progress, { label: "Loading" })),
  );
}

/** Work under way, with its seconds once it takes a while. @param {{label: string}} props */
export function Progress({ label }) {
  const [seconds, setSeconds] = React.useState(0);
  React.useEffect(() => {
    const began = Date.now();
    const timer = setInterval(() => setSeconds(Math.round((Date.now() - began) / 1000)), 1000);
    return () => clearInterval(timer);
  }, []);
  return el(
    "span.clew-progress",
    `${label}…`,
    seconds > 1 && el("span", { "aria-hidden": true }, ` ${seconds} s`),
  );
}

/** @param {string} error @param {Hermes.Child} [action] */
export function failure(error, action) {
  return el("div.clew-notice", { role: "alert", "data-tone": "bad" }, prose(error), action);
}

/** @param {string} what @param {string} next What the user can do about it. */
export function empty(what, next) {
  return el("div.clew-empty", el("strong", what), prose(next));
}

/** A sentence of Clew's own, with its `commands` set apart. @param {string} text */
export function prose(text) {
  const pieces = text.split(/`([^`]+)`/);
  return el("p", ...pieces.map((piece, at) => (at % 2 ? commandLink(piece) : piece)));
}

/** A command leads to the page that does the same, if there is one. @param {string} words */
function commandLink(words) {
  const setting = /^clew config ([\w.]+)/.exec(words)?.[1];
  const href = setting
    ? address("settings", { find: setting })
    : new Map(
        Object.entries({
          "clew doctor": address("overview"),
          "clew index": address("overview"),
          "clew status": address("overview"),
          "hermes model": hermesAddress("models"),
          "hermes skills config": hermesAddress("skills"),
        }),
      ).get(words);
  return href ? link(href, el("code", words)) : el("code", words);
}

/** @param {string} href @param {Hermes.Child} label @param {Record<string, unknown>} [more] */
export const link = (href, label, more) => el("a", { href, ...more }, label);

/** Somebody's own words, which keep their direction to themselves. @param {Hermes.Child} words */
export const said = (words) => el("bdi", words);

/** @param {string} label @param {Tone} [tone] */
export const tag = (label, tone = "plain") => el("span.clew-tag", { "data-tone": tone }, label);

/** @param {Clew.Timestamp} at */
export const time = (at) => el("time", { dateTime: at, title: exactly(at) }, ago(at));

/** Short facts in a line; the missing ones are left out. @param {Hermes.Child[]} all */
export function facts(...all) {
  return el("p.clew-facts", ...all.filter(Boolean).map((fact) => el("span", fact)));
}

/** @param {string} label @param {() => void} onClick @param {Record<string, unknown>} [more] */
export function button(label, onClick, more) {
  const look = { className: "clew-button", size: "sm", ghost: true };
  return h(components.Button, { type: "button", ...look, onClick, ...more }, label);
}

/**
 * @param {string} label
 * @param {number} share From 0 to 1.
 * @param {Tone} [tone]
 */
export function bar(label, share, tone = "plain") {
  const value = Math.min(share, 1) * 100;
  const meter = {
    role: "meter",
    "aria-label": label,
    "aria-valuenow": Math.round(value),
    "data-tone": tone,
  };
  return el("div.clew-bar", meter, el("i", { style: { width: `${value}%` } }));
}

/**
 * @param {string[]} header
 * @param {Hermes.Child[][]} rows
 * @param {number} [labels] How many columns hold words. The others hold numbers.
 */
export function table(header, rows, labels = 1) {
  /** @param {string} cell @param {Hermes.Child[]} values */
  const row = (cell, values) =>
    el("tr", ...values.map((value, at) => el(at < labels ? cell : `${cell}.clew-number`, value)));
  const body = el("tbody", ...rows.map((values) => row("td", values)));
  return el("div.clew-table", el("table", el("thead", row("th", header)), body));
}

/**
 * Shows the first of many items, and more on request.
 * @template T
 * @param {T[]} items
 * @param {number} step
 * @returns {[T[], Hermes.Child]}
 */
export function useFirst(items, step) {
  const [limit, setLimit] = React.useState(step);
  const left = items.length - limit;
  // It stays when all is shown, and so keeps the focus.
  const more =
    left > 0
      ? button(`Show more (${whole(left)} left)`, () => setLimit(limit + step))
      : button("Show fewer", () => setLimit(step));
  return [items.slice(0, limit), items.length > step && more];
}

/**
 * Links to the pages before and after this one.
 * @param {string} label
 * @param {Record<string, string | false>} pages Their addresses, by name.
 */
export function pager(label, pages) {
  const links = Object.entries(pages).map(
    ([name, href]) => href && link(href, name, { className: "clew-link-button" }),
  );
  return links.some(Boolean) && el("nav.clew-inline", { "aria-label": label }, ...links);
}
