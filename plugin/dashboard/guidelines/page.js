// Guidelines: `clew guidelines list`, and the commands that change one.

import { command, run, useCommand } from "../engine.js";
import { IdleNotice } from "../idle.js";
import { go } from "../place.js";
import { el, h, React } from "../ui/dom.js";
import { choice, input } from "../ui/forms.js";
import { empty, failure, loaded, useFirst } from "../ui/parts.js";
import { Editor, useEditing } from "./editor.js";
import { Entry } from "./entry.js";
import { Receipt } from "./receipt.js";
import { SHELVES, shelfOf } from "./shelves.js";

/**
 * @typedef {"add" | "edit" | "approve" | "forget" | "restore"} Action
 * @typedef {{action: Action, guideline: Clew.Guideline}} Change
 * @typedef {(action: Action, operand: string, options?: Record<string, string>) => Promise<string | undefined>} Act
 *   Resolves to the error, if there is one.
 */

const REFRESH_SECONDS = 15;

/** @param {{parameters: import("../place.js").Parameters}} props */
export function Guidelines({ parameters }) {
  const answer = useCommand(command("guidelines list", { all: true }), REFRESH_SECONDS);
  const [change, setChange] = React.useState(/** @type {Change | null} */ (null));

  /** @type {Act} */
  async function act(action, operand, options) {
    /** @type {{data?: Clew.Catalogue, error?: string}} */
    const { data, error } = await run(command(`guidelines ${action}`, options, operand));
    if (data) setChange({ action, guideline: data.guidelines[0] });
    answer.reload();
    return error;
  }

  const shelf = SHELVES.find((it) => it.name === parameters.shelf) ?? SHELVES[0];
  const dismiss = () => setChange(null);
  return loaded(answer, (/** @type {Clew.Catalogue} */ catalogue) =>
    h(
      Shelf,
      { catalogue, shelf, act },
      change && h(Receipt, { key: JSON.stringify(change), change, act, dismiss }),
    ),
  );
}

/** @param {{catalogue: Clew.Catalogue, shelf: typeof SHELVES[number], act: Act, children: Hermes.Child}} props */
function Shelf({ catalogue, shelf, act, children }) {
  const [filter, setFilter] = React.useState("");
  const adding = useEditing();
  const matching = catalogue.guidelines.filter((it) =>
    [it.content, it.trigger, it.rationale]
      .join("\n")
      .toLowerCase()
      .includes(filter.trim().toLowerCase()),
  );
  const on = (/** @type {typeof shelf} */ which) => matching.filter((it) => shelfOf(it) === which);
  const [shown, more] = useFirst(on(shelf), 25);
  const labels = Object.fromEntries(SHELVES.map((it) => [it.name, `${it.label} ${on(it).length}`]));

  /** @param {Clew.Wording} wording */
  async function add({ content, ...notes }) {
    const error = await act("add", content, notes);
    if (!error) go("guidelines");
    return error;
  }

  const field = input({
    type: "search",
    "aria-label": "Filter guidelines",
    placeholder: "Filter",
    onChange: (/** @type {{target: HTMLInputElement}} */ event) => setFilter(event.target.value),
  });
  const entries = shown.map((guideline) => h(Entry, { key: guideline.path, guideline, act }));
  const nothing = filter.trim()
    ? empty("Nothing matches", "Try other words, or another status.")
    : empty(shelf.empty, shelf.next);
  return el(
    "div.clew-stack",
    h(IdleNotice, { name: "guidelines" }),
    el(
      "div.clew-toolbar",
      choice("Status", labels, shelf.name, (shelf) => go("guidelines", { shelf })),
      field,
      adding.opener("Add a guideline"),
    ),
    catalogue.problems.length > 0 &&
      failure(`Skipped until mended or removed:\n${catalogue.problems.join("\n")}`),
    adding.isOpen && el("div.clew-tile", h(Editor, { save: add, close: adding.close })),
    children,
    entries.length > 0 ? el("ul.clew-cards", { "aria-label": "Guidelines" }, entries) : nothing,
    more,
  );
}
