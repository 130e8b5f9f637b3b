// The outcome of a route: the skills named, or why none was.

import { el } from "../ui/dom.js";
import { capitalised, percent, spoken } from "../ui/format.js";
import { bar, facts, said, tag } from "../ui/parts.js";

/** @type {Record<string, string>} */
const SILENCES = {
  no_skills: "No skills on offer",
  not_ready: "Skills not read yet",
  question: "A question, not a task",
  no_match: "No skill fits",
  repeated: "Already known to the model",
};

/** @type {Record<string, string>} */
const EVIDENCE = {
  named: "the message named it",
  matrix: "the routing matrix lists it",
  name: "a word is in its name",
  tag: "a word is among its tags",
  description: "a word is in its description",
  meaning: "it is close in meaning",
  body: "a word is in its text",
  stem: "part of a word matches",
  learned: "it was loaded for such words before",
  context: "it fits the running task",
};

/** @param {string | null} reason */
export function silence(reason) {
  return reason ? (SILENCES[reason] ?? capitalised(spoken(reason))) : "No skill named";
}

/** @param {string} kind */
export const evidenceInWords = (kind) => EVIDENCE[kind] ?? spoken(kind);

/** @param {Clew.Suggestion[]} skills @param {string[]} [loaded] Those that the agent then loaded. */
export function suggestions(skills, loaded = []) {
  const items = skills.map(({ name, level, confidence, evidence }) =>
    el(
      "li.clew-row",
      el(
        "div",
        el(
          "div.clew-inline",
          el("strong", said(name)),
          tag(level, level === "required" ? "warn" : "plain"),
          loaded.includes(name) && tag("loaded", "good"),
        ),
        evidence.length > 0 && facts(capitalised(evidence.map(evidenceInWords).join("; "))),
      ),
      confidenceBar(confidence),
    ),
  );
  return el("ul.clew-list", ...items);
}

/** @param {number} confidence */
export function confidenceBar(confidence) {
  return el("div.clew-confidence", bar("Confidence", confidence), percent(confidence));
}
