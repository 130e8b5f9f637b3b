// Drafts and places, which outlast a reload. Each browser tab and each profile has its own.

import { profile } from "./host.js";
import { React } from "./ui/dom.js";

/** @type {Map<string, unknown>} */
const values = new Map();
/** @type {Set<() => void>} */
const watchers = new Set();

/** @param {string} name */
const keyOf = (name) => `clew/${profile()}/${name}`;

/** @template T @param {string} name @returns {T | undefined} */
export function kept(name) {
  const key = keyOf(name);
  try {
    if (!values.has(key)) values.set(key, JSON.parse(sessionStorage.getItem(key) ?? "null"));
  } catch (error) {
    console.warn("Clew cannot read its drafts:", error);
    values.set(key, null);
  }
  return /** @type {T | undefined} */ (values.get(key) ?? undefined);
}

/** @param {string} name @param {unknown} value `undefined` drops it. */
export function keep(name, value) {
  const key = keyOf(name);
  values.set(key, value);
  try {
    if (value === undefined) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(value));
  } catch (error) {
    console.warn("Clew keeps this draft only until a reload:", error);
  }
  for (const watcher of watchers) watcher();
}

/** @param {() => void} watcher */
function watch(watcher) {
  watchers.add(watcher);
  return () => void watchers.delete(watcher);
}

/**
 * @template T
 * @param {string} name
 * @returns {[T | undefined, (value: T | undefined) => void]}
 */
export function useKept(name) {
  return [React.useSyncExternalStore(watch, () => kept(name)), (value) => keep(name, value)];
}
