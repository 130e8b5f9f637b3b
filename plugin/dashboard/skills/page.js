// Skills: how routing is doing, and the audit of the skills themselves.

import { command, useCommand } from "../engine.js";
import { IdleNotice } from "../idle.js";
import { go } from "../place.js";
import { el, h } from "../ui/dom.js";
import { choice } from "../ui/forms.js";
import { loaded } from "../ui/parts.js";
import { Audit } from "./audit.js";
import { diagnostics } from "./diagnostics.js";
import { Feed } from "./feed.js";
import { latestRoute } from "./latest.js";
import { BySkill, Learned } from "./learned.js";
import { performanceGrid } from "./performance.js";
import { Trial } from "./trial.js";

const REFRESH_SECONDS = 3;

/** @param {{parameters: import("../place.js").Parameters}} props */
export function Skills({ parameters }) {
  const view = parameters.view === "audit" ? "audit" : "";
  return el(
    "div.clew-stack",
    h(IdleNotice, { name: "skills" }),
    el(
      "div",
      choice("View", { "": "Routing", audit: "Audit" }, view, (view) =>
        go("skills", { ...parameters, view }),
      ),
    ),
    view ? h(Audit, {}) : h(Routing, { request: parameters.request ?? "" }),
  );
}

/** The records of `clew skills stats` hold no message text and no session id. @param {{request: string}} props */
function Routing({ request }) {
  const answer = useCommand(command("skills stats"), REFRESH_SECONDS);
  return loaded(answer, (/** @type {Clew.Stats} */ stats) =>
    el(
      "div.clew-stack",
      latestRoute(stats),
      h(Trial, { request }),
      stats.latest && performanceGrid(stats.performance),
      stats.latest &&
        el(
          "div.clew-columns.clew-ragged",
          h(Feed, { decisions: stats.feed, isLive: !answer.error }),
          el("div.clew-stack", h(BySkill, { stats }), h(Learned, { stats })),
        ),
      diagnostics(stats),
    ),
  );
}
