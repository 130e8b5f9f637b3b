// Guidelines: `clew guidelines list`, and the commands that change one.

import { command, run, useCommand } from "../engine.js";
import { go } from "../place.js";
import { el, h, React } from "../ui/dom.js";
import { choice, input } from "../ui/forms.js";
import { button, empty, failure, loaded, said, useFirst } from "../ui/parts.js";
import { Editor, useEditing } from "./editor.js";
import { Entry } from "./entry.js";
import { SHELVES, shelfOf } from "./shelves.js";

/**
 * @typedef {keyof typeof DONE} Action
 * @typedef {{action: Action, guideline: Clew.Guideline}} Change
 * @typedef {(action: Action, operand: string, options?: Record<string, string>) => Promise<string | undefined>} Act
 *   Resolves to the error, if there is one.
 */

const REFRESH_SECONDS = 15;
const DONE = {
  add: "Added",
  edit: "Saved",
  approve: "Approved",
  forget: "Forgotten",
  restore: "Restored",
};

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
  return loaded(answer, (/** @type {Clew.Catalogue} */ catalogue) => [
    h(Shelf, { key: "shelf", catalogue, shelf, act }),
    change && h(Receipt, { key: change.action + change.guideline.changed_at, change, act }),
  ]);
}

/** @param {{catalogue: Clew.Catalogue, shelf: typeof SHELVES[number], act: Act}} props */
function Shelf({ catalogue, shelf, act }) {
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
    el(
      "div.clew-toolbar",
      choice("Status", labels, shelf.name, (shelf) => go("guidelines", { shelf })),
      field,
      adding.opener("Add a guideline"),
    ),
    catalogue.problems.length > 0 &&
      failure(`Skipped until mended or removed:\n${catalogue.problems.join("\n")}`),
    adding.isOpen && el("div.clew-tile", h(Editor, { save: add, close: adding.close })),
    entries.length > 0 ? el("ul.clew-cards", { "aria-label": "Guidelines" }, entries) : nothing,
    more,
  );
}

/**
 * Says what was done. It takes the focus from a button that has left with its guideline.
 * @param {{change: Change, act: Act}} props
 */
function Receipt({ change: { action, guideline }, act }) {
  const frame = React.useRef(/** @type {HTMLElement | null} */ (null));
  const [error, setError] = React.useState(/** @type {string | undefined} */ (undefined));
  React.useEffect(() => {
    if (action !== "add" && action !== "edit") frame.current?.focus({ preventScroll: true });
  }, []);
  if (error) return failure(error);
  return el(
    "div.clew-notice.clew-receipt",
    { ref: frame, tabIndex: -1, role: "status", "data-tone": "good" },
    el("p", el("strong", `${DONE[action]}: `), said(guideline.content)),
    action === "forget" && button("Restore", () => act("restore", guideline.path).then(setError)),
  );
}
