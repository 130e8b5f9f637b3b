// What the user types into and chooses from.

import { components, el, h } from "./dom.js";

/** A form's `onSubmit`. @param {() => void} handle */
export function submitted(handle) {
  return (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    handle();
  };
}

/** @param {string} value @param {(value: string) => void} change */
function bound(value, change) {
  const onChange = (/** @type {{target: {value: string}}} */ event) => change(event.target.value);
  return { value, onChange, autoComplete: "off" };
}

/** @param {string} value @param {(value: string) => void} change @param {object} [more] */
export function input(value, change, more) {
  return h(components.Input, { ...bound(value, change), dir: "auto", ...more });
}

/** @param {string} value @param {(value: string) => void} change @param {object} [more] */
export function textarea(value, change, more) {
  return el("textarea", { ...bound(value, change), dir: "auto", rows: 1, ...more });
}

/**
 * The browser's own: Hermes' has no name and no current option for a screen reader.
 * @param {[value: string, label: string][]} options
 * @param {string} value
 * @param {(value: string) => void} change
 * @param {object} [more]
 */
export function select(options, value, change, more) {
  const all = options.some(([it]) => it === value) ? options : [...options, [value, value]];
  const items = all.map(([value, label]) => el("option", { value }, label));
  return el("select", { ...bound(value, change), ...more }, ...items);
}

/** @param {string} label @param {Hermes.Child} control */
export const field = (label, control) =>
  el("label.clew-field", el("span.clew-label", label), control);

/** @param {string} label @param {boolean} isOn @param {() => void} flip @param {object} [more] */
export function toggle(label, isOn, flip, more) {
  const state = { role: "switch", "aria-label": label, "aria-checked": isOn };
  return el("button.clew-switch", { type: "button", ...state, onClick: flip, ...more });
}

/** @param {string} label @param {object} [more] */
export function submit(label, more) {
  const look = { className: "clew-submit", size: "sm" };
  return h(components.Button, { type: "submit", ...look, ...more }, label);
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
