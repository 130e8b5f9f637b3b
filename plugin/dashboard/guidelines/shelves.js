// The engine's statuses, in the three groups that call for different actions.

/**
 * @typedef {object} Shelf
 * @property {string} name
 * @property {string} label
 * @property {string[]} statuses
 * @property {Record<string, string>} actions The commands, by the label of their button.
 * @property {string} empty
 * @property {string} next
 */

/** @type {Shelf[]} */
export const SHELVES = [
  {
    name: "active",
    label: "In force",
    statuses: ["active"],
    actions: { Forget: "forget" },
    empty: "No guidelines in force",
    next: "Correct Hermes in a chat, add one here, or learn from past chats.",
  },
  {
    name: "pending",
    label: "To approve",
    statuses: ["pending", "incoming"],
    actions: { Approve: "approve", Reject: "forget" },
    empty: "Nothing to approve",
    next: "New guidelines wait here with `clew config guidelines.review true`.",
  },
  {
    name: "aside",
    label: "Set aside",
    statuses: ["forgotten", "retired", "merged", "superseded"],
    actions: { Restore: "restore" },
    empty: "Nothing set aside",
    next: "Forget a guideline, and it stays here in case you want it back.",
  },
];

/** @param {Clew.Guideline} guideline */
export function shelfOf({ status }) {
  return SHELVES.find((shelf) => shelf.statuses.includes(status)) ?? SHELVES[SHELVES.length - 1];
}
