// Overview: `clew status`.

import { command, useCommand } from "../engine.js";
import { switchFeature, whyIdle } from "../idle.js";
import { address } from "../place.js";
import { useAction } from "../ui/action.js";
import { el, h } from "../ui/dom.js";
import { capitalised, count, spoken, whole } from "../ui/format.js";
import { toggle } from "../ui/forms.js";
import { bar, button, empty, facts, link, loaded, Panel, prose, tag } from "../ui/parts.js";
import { Health } from "./health.js";
import { added, costOf, saved, spending } from "./usage.js";

const REFRESH_SECONDS = 10;
const NEARLY_SPENT = 0.8;

/** @type {Record<string, string | undefined>} */
const PAGES = { skills: "skills", search: "chats", guidelines: "guidelines" };

/** @param {{parameters: import("../place.js").Parameters}} props */
export function Overview({ parameters }) {
  return loaded(
    useCommand(command("status"), REFRESH_SECONDS),
    (/** @type {Clew.Status} */ status) =>
      el(
        "div.clew-stack",
        h(Health, { status }),
        el(
          "ul.clew-features",
          { "aria-label": "Features" },
          ...status.features.map((feature, series) => h(Feature, { status, feature, series })),
        ),
        el(
          "div.clew-columns",
          spending(status, parameters.unit === "tokens" ? "tokens" : "calls"),
          el("div.clew-stack", budget(status), h(Index, { status })),
        ),
        el("div.clew-columns", added(status), saved(status)),
        facts(`Clew ${status.version}`, `profile ${status.profile}`),
      ),
  );
}

/** @param {{status: Clew.Status, feature: Clew.Feature, series: number}} props */
function Feature({ status, feature, series }) {
  const { name, state, enabled } = feature;
  const { calls, failures, tokens, injected } = costOf(status, feature);
  const action = useAction();
  const page = PAGES[name] ? address(PAGES[name]) : address("settings", { find: `${name}.` });
  const costs = [
    calls > 0 && count(calls, "call"),
    failures > 0 && `${failures} failed`,
    tokens > 0 && count(tokens, "token"),
    injected > 0 && `${count(injected, "token")} added`,
  ];
  return el(
    "li.clew-tile",
    { "data-series": series },
    el(
      "div.clew-row",
      el("h3.clew-label", link(page, name)),
      toggle(capitalised(name), enabled, () => switchFeature(action, name, !enabled), action.busy),
    ),
    el(
      "div",
      state !== "on" && state !== "off" && tag(spoken(state), state === "failing" ? "bad" : "warn"),
      prose(whyIdle(feature) ?? capitalised(feature.summary)),
      action.outcome,
    ),
    el(
      "p.clew-faint",
      costs.some(Boolean) ? `Today: ${costs.filter(Boolean).join(", ")}` : "No cost today",
    ),
  );
}

/** @param {{status: Clew.Status}} props */
function Index({ status }) {
  const action = useAction();
  const search = status.features.find((it) => it.name === "search");
  const indexed = /** @type {Clew.Indexed | null} */ (
    search?.state === "off" ? null : search?.details
  );
  const title = "Search index";
  if (!indexed)
    return h(
      Panel,
      { title },
      empty("No index", "Search is not running; its tile above says why."),
    );
  const { sessions, sessions_pending, turns, vectors_pending, by_meaning } = indexed;
  const chats = sessions + sessions_pending;
  if (chats === 0)
    return h(
      Panel,
      { title },
      empty("No chats yet", "Talk to Hermes; each chat is indexed as it goes."),
    );
  const catchUp = () => action.start("Indexing", [command("index")]);
  const embedded = Math.max(turns - vectors_pending, 0);
  return h(
    Panel,
    {
      title,
      aside:
        sessions_pending + vectors_pending > 0
          ? button("Catch up now", catchUp, action.busy)
          : "Up to date",
    },
    action.outcome,
    gauge("By words", `${whole(sessions)} of ${count(chats, "chat")}`, sessions / chats, "good"),
    by_meaning
      ? gauge(
          "By meaning",
          `${whole(embedded)} of ${count(turns, "turn")}`,
          embedded / (turns || 1),
          "good",
        )
      : gauge("By meaning", "no embedding model in use", 0),
  );
}

/** @param {Clew.Status} status */
function budget({ today, budget, tasks }) {
  /** @param {string} label @param {number} used @param {number} cap */
  const spent = (label, used, cap) => {
    const share = cap > 0 ? used / cap : 1;
    const tone = share >= 1 ? "bad" : share >= NEARLY_SPENT ? "warn" : "plain";
    return gauge(label, `${whole(used)} of ${whole(cap)}`, share, tone);
  };
  return h(
    Panel,
    {
      title: "Today's budget",
      aside: facts(
        tasks.length > 0 && `${count(tasks.length, "task")} waiting`,
        link(address("settings", { find: "budget." }), "Change"),
      ),
    },
    spent("Model calls", today.calls, budget.daily_calls),
    spent("Model tokens", today.tokens, budget.daily_tokens),
  );
}

/** @param {string} label @param {string} figure @param {number} share @param {import("../ui/parts.js").Tone} [tone] */
function gauge(label, figure, share, tone) {
  const caption = el("div.clew-row", el("span", label), el("span.clew-faint", figure));
  return el("div.clew-gauge", caption, bar(label, share, tone));
}
