// One turn: the request, what Clew added to it, and what the agent said and did.

import { command, useCommand } from "../engine.js";
import { el, h, React } from "../ui/dom.js";
import { count, exactly } from "../ui/format.js";
import { markdown, markup } from "../ui/markup.js";
import { button, facts, loaded, said, tag } from "../ui/parts.js";
import { hints } from "./hints.js";

/** @typedef {{chat: string, turn: number, find: string}} Spot */

const SPEAKERS = {
  agent: "Agent",
  third_party: "Someone else",
  summary: "Summary of deleted turns",
};
/** A longer request is mostly a paste, and starts folded. */
const LONG_REQUEST = 1500;

/** @param {{page: Clew.Chat, turn: Clew.Turn, find: string, isTarget: boolean}} props */
export function Turn({ page, turn, find, isTarget }) {
  const chat = page.session_id;
  const task =
    page.tasks.length > 1 && page.tasks.find((it) => it.first_turn === turn.turn && it.label);
  const name = turn.turn > 0 ? `Turn ${turn.turn}` : "Before the first request";
  const blocks = turn.blocks.map((block, at) => {
    const best = { "data-best": at === turn.best_block };
    if (block.kind === "calls") {
      return el(
        "div",
        best,
        calls(block.calls, { chat, turn: turn.turn, find }, isTarget && at === turn.best_block),
      );
    }
    const goesOn = block.kind === "agent" && turn.blocks[at - 1]?.kind === "calls" && at > 1;
    return el(
      "div",
      best,
      !goesOn && el("p.clew-label", SPEAKERS[block.kind]),
      markdown(block.text),
    );
  });
  return el(
    "article.clew-tile.clew-turn",
    { tabIndex: -1, "aria-label": name, "aria-current": isTarget },
    facts(name, exactly(turn.when), task && el("strong", said(task.label))),
    turn.turn > 0 && h(Request, { turn, isTarget }),
    hints(chat, turn),
    ...blocks,
  );
}

/** @param {{turn: Clew.Turn, isTarget: boolean}} props */
function Request({ turn: { request, attachments, best_block }, isTarget }) {
  const [chosen, setOpen] = React.useState(/** @type {boolean | null} */ (null));
  const isLong = lengthOf(request) > LONG_REQUEST;
  const isOpen = chosen ?? (isTarget && hasMark(request));
  return el(
    "div.clew-request",
    { "data-best": best_block === null },
    el("p.clew-label", "User"),
    el("div", { "data-folded": isLong && !isOpen }, markdown(request)),
    attachments.length > 0 && facts("Attached", ...attachments.map(said)),
    isLong &&
      button(isOpen ? "Fold" : "Show all", () => setOpen(!isOpen), { "aria-expanded": isOpen }),
  );
}

/** @param {Clew.Markup} nodes @returns {number} */
const lengthOf = (nodes) =>
  nodes.reduce((sum, it) => sum + (typeof it === "string" ? it.length : lengthOf(it.children)), 0);

/** @param {Clew.Markup} nodes @returns {boolean} */
const hasMark = (nodes) =>
  nodes.some((it) => typeof it !== "string" && (it.tag === "mark" || hasMark(it.children)));

/** @param {Clew.FoldedCall[]} all @param {Spot} spot @param {boolean} open */
function calls(all, spot, open) {
  const items = all.map((call) => h(Call, { call, spot }));
  if (all.length === 1) return el("div.clew-calls", items[0]);
  const failed = all.filter((it) => it.failed).length;
  const matching = all.filter((it) => it.matches).length;
  const tools = [...new Set(all.map((it) => it.tool))].join(", ");
  return el(
    "details.clew-calls",
    { open },
    el(
      "summary",
      `${count(all.length, "call")}: `,
      said(tools),
      " ",
      failed > 0 && tag(`${failed} failed`, "bad"),
      " ",
      matching > 0 && tag(`${matching} with a match`),
    ),
    ...items,
  );
}

/** @param {{call: Clew.FoldedCall, spot: Spot}} props */
function Call({ call: { tool, line, failed, step }, spot }) {
  const [isOpen, setOpen] = React.useState(false);
  const onToggle = (/** @type {{currentTarget: HTMLDetailsElement}} */ event) =>
    setOpen(event.currentTarget.open);
  return el(
    "details.clew-call",
    { onToggle },
    el(
      "summary",
      el("strong", said(tool)),
      " ",
      failed && tag("failed", "bad"),
      " ",
      el("bdi", ...markup(line)),
    ),
    isOpen && h(Unfolded, { step, spot }),
  );
}

/** @param {{step: number, spot: Spot}} props */
function Unfolded({ step, spot: { chat, turn, find } }) {
  /** @param {string} label @param {Clew.Markup} text */
  const box = (label, text) =>
    text.length > 0 &&
    el("pre.clew-output", { tabIndex: 0, role: "group", "aria-label": label }, ...markup(text));
  return loaded(
    useCommand(command("view call", { turn, step, find }, chat)),
    (/** @type {Clew.Call} */ call) =>
      el("div", box("Arguments", call.arguments), box("Output", call.output)),
  );
}
