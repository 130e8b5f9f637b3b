// Routing: `clew skills stats`. Its records hold no message text and no session id.

import { command, useCommand } from "../engine.js";
import { IdleNotice } from "../idle.js";
import { el, h } from "../ui/dom.js";
import { loaded } from "../ui/parts.js";
import { diagnostics } from "./diagnostics.js";
import { Feed } from "./feed.js";
import { latestRoute } from "./latest.js";
import { Learned, Skills } from "./learned.js";
import { performanceGrid } from "./performance.js";
import { Trial } from "./trial.js";

const REFRESH_SECONDS = 3;

export function Routing() {
  const answer = useCommand(command("skills stats"), REFRESH_SECONDS);
  return loaded(answer, (/** @type {Clew.Stats} */ stats) =>
    el(
      "div.clew-stack",
      h(IdleNotice, { name: "skills" }),
      latestRoute(stats),
      h(Trial, {}),
      stats.latest && performanceGrid(stats.performance),
      stats.latest &&
        el(
          "div.clew-columns.clew-ragged",
          h(Feed, { decisions: stats.feed, isLive: !answer.error }),
          el("div.clew-stack", h(Skills, { stats }), h(Learned, { stats })),
        ),
      diagnostics(stats),
    ),
  );
}
