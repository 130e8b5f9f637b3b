// The search box and its filters. Any change searches for all that the form holds.

import { command, refresh, useCommand } from "../engine.js";
import { useKept } from "../kept.js";
import { address, go } from "../place.js";
import { el } from "../ui/dom.js";
import { whole } from "../ui/format.js";
import { choice, field, input, select, submit, submitted } from "../ui/forms.js";
import { link } from "../ui/parts.js";

/** @typedef {import("../place.js").Parameters} Parameters */

const PERIODS = { "": "Any time", "7d": "7 days", "30d": "30 days", "365d": "1 year" };
/** A year that is still being typed starts with 0. */
const WHOLE_DATE = /^[1-9]\d{3}-\d\d-\d\d$/;

/** @param {{query: Parameters}} props */
export function Query({ query }) {
  const here = address("chats", query);
  const [typed, setTyped] = /** @type {ReturnType<typeof useKept<Parameters>>} */ (
    useKept(`query/${here}`)
  );
  /** @type {import("../engine.js").Answer<Clew.Filters>} */
  const { data: filters } = useCommand(command("view filters"));
  const form = { ...query, ...typed };
  const { q = "", after = "", until = "", project = "", source = "", file = "", sort = "" } = form;

  /** @param {Parameters} [changes] */
  function search(changes) {
    const next = { ...form, ...changes };
    setTyped(undefined);
    go("chats", next);
    if (address("chats", next) === here) refresh();
  }

  /** @param {string} name */
  const type = (name) => (/** @type {string} */ value) => setTyped({ ...typed, [name]: value });
  /** @param {string} name */
  const choose = (name) => (/** @type {string} */ value) => search({ [name]: value });
  /** @param {string} name @param {string} value */
  const day = (name, value) =>
    input(
      value.includes("-") ? value : "",
      (it) => (!it || WHOLE_DATE.test(it) ? choose : type)(name)(it),
      { type: "date" },
    );
  /** @type {[string, string][]} */
  const orders = query.q
    ? [
        ["", "Best"],
        ["newest", "Newest"],
        ["oldest", "Oldest"],
      ]
    : [
        ["", "Newest"],
        ["oldest", "Oldest"],
      ];

  return el(
    "form.clew-stack.clew-query",
    { role: "search", onSubmit: submitted(search) },
    el(
      "div.clew-ask",
      input(q, type("q"), {
        type: "search",
        "aria-label": "Search past chats",
        placeholder: 'A question, some words, "a phrase", last week…',
      }),
      submit("Search"),
    ),
    el(
      "div.clew-fields",
      field("From", day("after", after)),
      field("To", day("until", until)),
      field("Project", select(options(filters?.projects), project, choose("project"))),
      field("Source", select(options(filters?.sources), source, choose("source"))),
      field("File", input(file, type("file"), { placeholder: "Its name or path" })),
      field("Order", select(orders, query.q || sort === "oldest" ? sort : "", choose("sort"))),
    ),
    el(
      "div.clew-row.clew-wrap",
      choice("Period", PERIODS, until || after, (after) => search({ after, until: "" })),
      el(
        "div.clew-inline.clew-faint",
        here !== address("chats") && link(address("chats"), "Clear"),
        link(address("settings", { only: "sources" }), "Sources"),
        link(address("chats", { view: "excluded" }), "Chats kept out"),
      ),
    ),
  );
}

/** A folder goes by its last part, unless another ends alike. @param {Clew.Choice[]} [choices] */
function options(choices = []) {
  const ends = choices.map(({ value }) => value.split(/[/\\]/).at(-1));
  const labelled = choices.map(({ value, chats }, at) => {
    const isAlone = ends.indexOf(ends[at]) === ends.lastIndexOf(ends[at]);
    return [value, `${isAlone ? ends[at] : value} (${whole(chats)})`];
  });
  return /** @type {[string, string][]} */ ([["", "Any"], ...labelled]);
}
