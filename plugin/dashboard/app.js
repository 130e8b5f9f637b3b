// The tab's pages, and the strip that chooses one.

import { Chats } from "./chats/page.js";
import { Guidelines } from "./guidelines/page.js";
import { learnProfile } from "./host.js";
import { Overview } from "./overview/page.js";
import { go, returnTo, usePlace } from "./place.js";
import { Settings } from "./settings/page.js";
import { Skills } from "./skills/page.js";
import { announcer, ignoreSecondClick, keepFocusIn } from "./ui/access.js";
import { components, el, h, React } from "./ui/dom.js";

const PAGES = [
  { name: "overview", label: "Overview", Page: Overview },
  { name: "chats", label: "Chats", Page: Chats },
  { name: "skills", label: "Skills", Page: Skills },
  { name: "guidelines", label: "Guidelines", Page: Guidelines },
  { name: "settings", label: "Settings", Page: Settings },
];

/** @param {{name: string}} page */
const tabId = (page) => `clew-tab-${page.name}`;

export function App() {
  const [isReady, setReady] = React.useState(false);
  React.useEffect(() => void learnProfile().then(() => setReady(true)), []);
  return isReady && h(Pages, {});
}

function Pages() {
  const { name, parameters } = usePlace();
  const shown = PAGES.find((page) => page.name === name) ?? PAGES[0];

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const at = PAGES.indexOf(shown);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = PAGES[(to + PAGES.length) % PAGES.length];
    returnTo(next.name);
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
        onClick: () => (page === shown ? go(page.name) : returnTo(page.name)),
      },
      page.label,
    ),
  );
  return el(
    "div.clew",
    { ref: keepFocusIn, onClickCapture: ignoreSecondClick },
    h(components.TabsList, { role: "tablist", "aria-label": "Clew", onKeyDown }, tabs),
    el("div", { role: "tabpanel", "aria-labelledby": tabId(shown) }, h(shown.Page, { parameters })),
    announcer(),
  );
}
