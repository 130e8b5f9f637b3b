// Says so when a feature is not at work, since its page still shows the old records.

import { command, useCommand } from "./engine.js";
import { el } from "./ui/dom.js";
import { capitalised } from "./ui/format.js";
import { prose } from "./ui/parts.js";

/** How to set it to work, if it is not. @param {Clew.Feature} feature */
export function whyIdle({ name, state, summary }) {
  if (state === "off") return `Switched off. \`clew config ${name}.enabled true\` turns it on.`;
  if (state === "standing_down") return `${capitalised(summary)}. \`clew setup\` switches over.`;
}

/** @param {{name: string}} props */
export function IdleNotice({ name }) {
  /** @type {import("./engine.js").Answer<Clew.Status>} */
  const { data } = useCommand(command("status"));
  const feature = data?.features.find((it) => it.name === name);
  const reason = feature && whyIdle(feature);
  return reason && el("div.clew-notice", { role: "note", "data-tone": "warn" }, prose(reason));
}
