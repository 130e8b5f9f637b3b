// Settings: `clew config`.

import { command, useCommand } from "../engine.js";
import { address, replace } from "../place.js";
import { el, h } from "../ui/dom.js";
import { capitalised } from "../ui/format.js";
import { choice, input } from "../ui/forms.js";
import { empty, loaded, Panel, prose } from "../ui/parts.js";
import { Row } from "./row.js";
import { Sources } from "./sources.js";

const REFRESH_SECONDS = 15;

/** @param {{parameters: import("../place.js").Parameters}} props */
export function Settings({ parameters: { find = "", only = "" } }) {
  const answer = useCommand(command("config"), REFRESH_SECONDS);
  const wanted = find.trim().toLowerCase();
  return el(
    "div.clew-stack",
    el(
      "div.clew-toolbar",
      choice(
        "Settings to show",
        { "": "All", changed: "Changed", sources: "Sources" },
        only,
        (only) => replace(address("settings", { find, only })),
      ),
      only !== "sources" &&
        input(find, (find) => replace(address("settings", { find, only })), {
          type: "search",
          "aria-label": "Filter settings",
          placeholder: "Filter",
        }),
    ),
    only === "sources"
      ? h(Sources, {})
      : loaded(answer, (/** @type {Clew.Settings} */ { settings, findings }) => {
          const shown = settings.filter(
            ({ key, help, source }) =>
              `${key} ${help}`.toLowerCase().includes(wanted) && !(only && source === "default"),
          );
          const sections = [...new Set(shown.map(sectionOf))].map((name) => {
            const rows = shown
              .filter((it) => sectionOf(it) === name)
              .map((setting) => h(Row, { key: setting.key, setting }));
            return h(Panel, { key: name, title: capitalised(name) }, el("ul.clew-list", rows));
          });
          const notices = findings.map(({ problem, fix }) =>
            el("div.clew-notice", { "data-tone": "warn" }, prose(`${problem} ${fix}`)),
          );
          return [
            el("div.clew-stack", { key: "findings" }, ...notices),
            sections.length > 0 ? sections : empty("No setting matches", "Try other words."),
          ];
        }),
  );
}

/** @param {Clew.Setting} setting */
const sectionOf = ({ key }) => (key.includes(".") ? key.split(".")[0] : "general");
