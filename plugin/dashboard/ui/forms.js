// What the user types into and chooses from.

import { components, el, h } from "./dom.js";

/** @typedef {Record<string, string>} Fields */

/** A form's `onSubmit`, given its named fields. @param {(fields: Fields) => void} handle */
export function submitted(handle) {
  return (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.currentTarget));
    handle(/** @type {Fields} */ (Object.fromEntries(form)));
  };
}

/** @param {Record<string, unknown>} attributes */
export function input(attributes) {
  return h(components.Input, { autoComplete: "off", dir: "auto", ...attributes });
}

/** @param {string} label */
export function submit(label) {
  const look = { className: "clew-submit", size: "sm" };
  return h(components.Button, { type: "submit", ...look }, label);
}

/**
 * One of a few, as a row of buttons.
 * @template {string} Value
 * @param {string} label
 * @param {Record<Value, string>} options Their labels, by value.
 * @param {string} chosen
 * @param {(value: Value) => void} choose
 */
export function choice(label, options, chosen, choose) {
  const values = /** @type {Value[]} */ (Object.keys(options));
  const buttons = values.map((value) => {
    const press = { "aria-pressed": value === chosen, onClick: () => choose(value) };
    return el("button", { type: "button", ...press }, options[value]);
  });
  return el("div.clew-choice", { role: "group", "aria-label": label }, ...buttons);
}
