// A feature's switch, and a notice for the page of one that is not at work.

import { command, useCommand } from "./engine.js";
import { address } from "./place.js";
import { useAction } from "./ui/action.js";
import { el } from "./ui/dom.js";
import { capitalised } from "./ui/format.js";
import { button, link, prose } from "./ui/parts.js";

/** @param {import("./ui/action.js").Action} action @param {string} name @param {boolean} on */
export function switchFeature(action, name, on) {
  const key = `${name}.enabled`;
  const words = command("config", {}, key, String(on));
  action.start("Switching", [words], (/** @type {Clew.Setting} */ { value, source }) => {
    if (value !== on)
      return `It stays as it is: ${source} decides. Unset that, and restart Hermes.`;
  });
}

/** Why it does no work, if it does none. @param {Clew.Feature} feature */
export function whyIdle({ state, summary }) {
  if (state === "off") return summary === "off" ? "Switched off." : `${capitalised(summary)}.`;
  if (state === "standing_down") return `${capitalised(summary)}. \`clew setup\` switches over.`;
}

/** @param {{name: string}} props */
export function IdleNotice({ name }) {
  /** @type {import("./engine.js").Answer<Clew.Status>} */
  const { data } = useCommand(command("status"));
  const action = useAction();
  const feature = data?.features.find((it) => it.name === name);
  if (!feature || feature.state === "on") return null;
  const isFailing = feature.state === "failing";
  return el(
    "div.clew-notice",
    { role: "note", "data-tone": isFailing ? "bad" : "warn" },
    prose(`${capitalised(name)}: ${whyIdle(feature) ?? "not working."}`),
    isFailing && link(address("overview"), "See the cause and its fix"),
    action.outcome,
    !feature.enabled && button("Switch on", () => switchFeature(action, name, true), action.busy),
  );
}
