// Overview: `clew status`.

import { command, useCommand } from "../engine.js";
import { whyIdle } from "../idle.js";
import { address } from "../place.js";
import { el, h } from "../ui/dom.js";
import { capitalised, count, spoken, whole } from "../ui/format.js";
import { bar, empty, facts, loaded, Panel, prose, tag } from "../ui/parts.js";
import { costOf, Injection, Spending } from "./usage.js";

const REFRESH_SECONDS = 10;
const NEARLY_SPENT = 0.8;

/** @type {Record<Clew.Feature["state"], import("../ui/parts.js").Tone>} */
const TONES = { on: "good", off: "plain", standing_down: "warn", failing: "bad" };

/** @type {Record<string, string | undefined>} */
const PAGES = { skills: "routing", search: "search", guidelines: "guidelines" };

export function Overview() {
  return loaded(
    useCommand(command("status"), REFRESH_SECONDS),
    (/** @type {Clew.Status} */ status) =>
      el(
        "div.clew-stack",
        el(
          "ul.clew-features",
          { "aria-label": "Features" },
          ...status.features.map((it, at) => feature(status, it, at)),
        ),
        status.findings.length > 0 && h(Panel, { title: "Needs attention" }, findings(status)),
        el("div.clew-columns", index(status), budget(status)),
        el("div.clew-columns", h(Spending, { status }), h(Injection, { status })),
        facts(`Clew ${status.version}`, `profile ${status.profile}`),
      ),
  );
}

/** @param {Clew.Status} status @param {Clew.Feature} feature @param {number} series */
function feature(status, feature, series) {
  const { calls, failures, tokens, injected } = costOf(status, feature);
  const page = PAGES[feature.name];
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
      el("h3.clew-label", page ? el("a", { href: address(page) }, feature.name) : feature.name),
      tag(spoken(feature.state), TONES[feature.state]),
    ),
    prose(whyIdle(feature) ?? capitalised(feature.summary)),
    el(
      "p.clew-faint",
      costs.some(Boolean) ? `Today: ${costs.filter(Boolean).join(", ")}` : "No cost today",
    ),
  );
}

/** @param {Clew.Status} status */
function findings(status) {
  const items = status.findings.map(({ severity, problem, fix }) =>
    el(
      "li.clew-finding",
      tag(severity, severity === "error" ? "bad" : "warn"),
      el("div", prose(problem), el("div.clew-faint", prose(fix))),
    ),
  );
  return el("ul.clew-list", ...items);
}

/** @param {Clew.Status} status */
function index(status) {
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
  const embedded = Math.max(turns - vectors_pending, 0);
  return h(
    Panel,
    { title, aside: sessions_pending + vectors_pending > 0 ? "Catching up" : "Up to date" },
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
      aside: tasks.length > 0 && `${count(tasks.length, "task")} waiting`,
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
