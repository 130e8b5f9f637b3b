// The decisions as they come.

import { el, h } from "../ui/dom.js";
import { facts, Panel, said, tag, time, useFirst } from "../ui/parts.js";
import { confidenceBar, silence } from "./suggestions.js";

/** Enough of a chat's digest to tell the chats of one feed apart. */
const DIGEST_SHOWN = 6;

/** @param {{decisions: Clew.Decision[], isLive: boolean}} props */
export function Feed({ decisions, isLive }) {
  const [shown, more] = useFirst(decisions, 8);
  const aside = isLive ? tag("live", "good") : tag("paused", "warn");
  return h(Panel, { title: "Decisions", aside }, el("ol.clew-list", ...shown.map(decision)), more);
}

/** @param {Clew.Decision} decision */
function decision({ at, session, platform, skills, silence: reason, rescued, reminded, loaded }) {
  const names = skills.map((skill) => skill.name).join(", ");
  return el(
    "li.clew-row",
    el(
      "div",
      el("p", names ? el("strong", said(names)) : silence(reason)),
      facts(
        time(at),
        platform,
        `chat ${session.slice(0, DIGEST_SHOWN)}`,
        rescued && "from recent context",
        reminded && "reminder given",
        loaded.length > 0 && said(`loaded ${loaded.join(", ")}`),
      ),
    ),
    skills.length > 0 && confidenceBar(skills[0].confidence),
  );
}
