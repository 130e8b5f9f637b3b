// When and where a guideline is given, and whether it helped, in words.

import { el } from "../ui/dom.js";
import { count, whole } from "../ui/format.js";
import { said, tag } from "../ui/parts.js";

export const KINDS = {
  habit: "Once in each chat",
  task: "When its task begins",
  action: "Before a tool call",
};
export const ENFORCEMENTS = { remind: "Remind the agent", ask: "Ask me", block: "Block the call" };

/** @param {Clew.Guideline} guideline @returns {Hermes.Child[]} */
export function tags({ kind, enforce, expired, record, disputes }) {
  return [
    tag(kind),
    enforce !== "remind" && tag(enforce === "ask" ? "asks you" : "blocks", "warn"),
    expired && tag("expired", "warn"),
    record.quiet && tag("quiet: never relevant", "warn"),
    disputes > 0 && tag(count(disputes, "objection"), "bad"),
  ];
}

/** Each with its label; those that do not apply are empty. @param {Clew.Guideline} it @returns {[string, Hermes.Child][]} */
export function conditions(it) {
  return [
    ["When", it.trigger && said(it.trigger)],
    ["Why", it.rationale && said(it.rationale)],
    ["Before", it.on_command ? el("code", it.on_command) : it.actions.join(", ")],
    ["Files", it.on_file && el("code", it.on_file)],
    ["Only in", it.project && said(it.project)],
    ["Until", it.expires],
  ];
}

/** @param {Clew.Guideline} guideline @returns {Hermes.Child[]} */
export function trackRecord({ recalls, record: { held, followed, ignored, repeated } }) {
  return [
    recalls > 0 ? `given ${count(recalls, "time")}` : "not given yet",
    held > 0 && `held ${count(held, "call")}`,
    followed + ignored > 0 && `followed ${whole(followed)} of ${whole(followed + ignored)}`,
    repeated > 0 && `you said it again ${count(repeated, "time")}`,
  ];
}
