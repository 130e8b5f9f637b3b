// Draws the tree in which the engine gives a chat's text. No string in it is ever read as HTML.

import { el } from "./dom.js";

const BLOCKS = ["p", "blockquote", "ul", "ol", "li"];
const OTHERS = ["strong", "em", "code", "mark", "pre", "tr", "th", "td"];

/** @param {Clew.Markup} nodes @returns {Hermes.Child[]} */
export function markup(nodes) {
  return nodes.map((node) => (typeof node === "string" ? node : element(node)));
}

/** @param {Clew.Markup} nodes */
export const markdown = (nodes) => el("div.clew-markdown", { dir: "auto" }, ...markup(nodes));

/** @param {Clew.MarkupElement} element */
function element({ tag, children, href, start }) {
  const inside = markup(children);
  switch (tag) {
    case "a":
      return el(
        "a",
        { href, title: href, target: "_blank", rel: "noreferrer" },
        ...(inside.length ? inside : [href]),
      );
    // A message's headings are no part of the page's outline.
    case "heading":
      return el("p.clew-heading", { dir: "auto" }, ...inside);
    case "hr":
      return el("hr", {});
    case "thead":
      return el("thead", el("tr", {}, ...inside));
    case "table":
      return el("div.clew-table", el("table", inside[0], el("tbody", {}, ...inside.slice(1))));
    default:
      if (BLOCKS.includes(tag)) return el(tag, { dir: "auto", start }, ...inside);
      return el(OTHERS.includes(tag) ? tag : "span", {}, ...inside);
  }
}
