// The tab's four pages, and the strip that chooses one.

import { Guidelines } from "./guidelines/page.js";
import { Overview } from "./overview/page.js";
import { go, usePlace } from "./place.js";
import { Routing } from "./routing/page.js";
import { Search } from "./search/page.js";
import { components, el, h } from "./ui/dom.js";

const PAGES = [
  { name: "overview", label: "Overview", Page: Overview },
  { name: "routing", label: "Routing", Page: Routing },
  { name: "search", label: "Search", Page: Search },
  { name: "guidelines", label: "Guidelines", Page: Guidelines },
];

/** @param {{name: string}} page */
const tabId = (page) => `clew-tab-${page.name}`;

export function App() {
  const { name, parameters } = usePlace();
  const shown = PAGES.find((page) => page.name === name) ?? PAGES[0];

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const at = PAGES.indexOf(shown);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = PAGES[(to + PAGES.length) % PAGES.length];
    go(next.name);
    document.getElementById(tabId(next))?.focus();
  }

  const tabs = PAGES.map((page) =>
    h(
      components.TabsTrigger,
      {
        key: page.name,
        id: tabId(page),
        role: "tab",
        active: page === shown,
        "aria-selected": page === shown,
        tabIndex: page === shown ? 0 : -1,
        onClick: () => go(page.name),
      },
      page.label,
    ),
  );
  return el(
    "div.clew",
    h(components.TabsList, { role: "tablist", "aria-label": "Clew", onKeyDown }, tabs),
    el("div", { role: "tabpanel", "aria-labelledby": tabId(shown) }, h(shown.Page, { parameters })),
  );
}
