// Guidelines: `clew guidelines list`, and the commands that change one.

import { command, useCommand } from "../engine.js";
import { IdleNotice } from "../idle.js";
import { address, countIn, go, replace } from "../place.js";
import { el, h, React } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import { choice, input } from "../ui/forms.js";
import { empty, failure, link, loaded, pager } from "../ui/parts.js";
import { Editor, useEditing } from "./editor.js";
import { Entry } from "./entry.js";
import { Jobs } from "./jobs.js";
import { SHELVES, shelfOf } from "./shelves.js";

/** @typedef {import("../place.js").Parameters} Place */

const REFRESH_SECONDS = 15;
const PAGE = 25;

/** @param {{parameters: Place}} props */
export function Guidelines({ parameters }) {
  const answer = useCommand(command("guidelines list", { all: true }), REFRESH_SECONDS);
  return el(
    "div.clew-stack",
    h(IdleNotice, { name: "guidelines" }),
    loaded(answer, (/** @type {Clew.Catalogue} */ catalogue) =>
      h(Shelf, { catalogue, place: parameters }),
    ),
  );
}

/** @param {{catalogue: Clew.Catalogue, place: Place}} props */
function Shelf({ catalogue: { guidelines, problems }, place }) {
  const { find = "", id } = place;
  const shelf = SHELVES.find((it) => it.name === place.shelf) ?? SHELVES[0];
  const offset = countIn(place.offset);
  const adding = useEditing();
  const wanted = find.trim().toLowerCase();
  const matching = guidelines.filter((it) =>
    [it.content, it.trigger, it.rationale, it.kind, it.project, it.on_command]
      .join("\n")
      .toLowerCase()
      .includes(wanted),
  );
  const on = (/** @type {typeof shelf} */ which) => matching.filter((it) => shelfOf(it) === which);
  const chosen = id ? guidelines.filter((it) => it.id === id) : on(shelf);
  const rows = useSteadyRows(
    address("guidelines", place),
    chosen.slice(offset, offset + PAGE),
    guidelines,
  );
  const labels = Object.fromEntries(
    SHELVES.map((it) => [it.name, `${it.label} ${whole(on(it).length)}`]),
  );

  const nothing = id
    ? empty("That guideline is gone", "It has been erased.")
    : wanted || offset
      ? empty("Nothing matches", "Try other words, or another status.")
      : empty(shelf.empty, shelf.next);
  const entries = rows.map((guideline) =>
    h(Entry, { key: guideline.path, guideline, shelf: id ? shelfOf(guideline) : shelf }),
  );
  return el(
    "div.clew-stack",
    el(
      "div.clew-toolbar",
      choice("Status", labels, id ? "" : shelf.name, (shelf) => go("guidelines", { shelf, find })),
      input(find, (find) => replace(address("guidelines", { shelf: place.shelf, find })), {
        type: "search",
        "aria-label": "Filter guidelines",
        placeholder: "Filter",
      }),
      adding.opener("Add a guideline"),
    ),
    h(Jobs, {}),
    problems.length > 0 &&
      failure(`Ignored until they are fixed or removed:\n${problems.join("\n")}`),
    adding.draft &&
      el("div.clew-tile", h(Editor, { editing: adding, saved: () => go("guidelines") })),
    id && el("p", link(address("guidelines"), "← All guidelines")),
    entries.length > 0 ? el("ul.clew-cards", { "aria-label": "Guidelines" }, entries) : nothing,
    pager("Pages", {
      Previous:
        offset > 0 && address("guidelines", { ...place, offset: Math.max(offset - PAGE, 0) }),
      Next:
        chosen.length > offset + PAGE && address("guidelines", { ...place, offset: offset + PAGE }),
    }),
  );
}

/**
 * A row that was shown keeps its place until the view changes, whatever becomes of its guideline.
 * So no other row moves under the pointer, and a change can be taken back where it was made.
 * @param {string} view
 * @param {Clew.Guideline[]} due
 * @param {Clew.Guideline[]} all
 */
function useSteadyRows(view, due, all) {
  const shown = React.useRef({ view, paths: /** @type {string[]} */ ([]) });
  const before = shown.current.view === view ? shown.current.paths : [];
  const fresh = due.map((it) => it.path).filter((path) => !before.includes(path));
  const firstOld = due.findIndex((it) => before.includes(it.path));
  const above = fresh.slice(0, firstOld < 0 ? fresh.length : firstOld);
  shown.current = { view, paths: [...above, ...before, ...fresh.slice(above.length)] };
  return shown.current.paths.flatMap((path) => all.find((it) => it.path === path) ?? []);
}
