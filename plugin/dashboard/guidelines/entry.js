// One guideline, with what can be done to it.

import { el, h, React } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { button, facts, failure, said, tag, time } from "../ui/parts.js";
import { Editor, useEditing } from "./editor.js";
import { Evidence } from "./evidence.js";
import { shelfOf } from "./shelves.js";

/** @param {{guideline: Clew.Guideline, act: import("./page.js").Act}} props */
export function Entry({ guideline, act }) {
  const { path, status, support, disputes, recalls, changed_at } = guideline;
  const editing = useEditing();
  const [showsEvidence, setShowsEvidence] = React.useState(false);
  const [error, setError] = React.useState(/** @type {string | undefined} */ (undefined));

  const actions = Object.entries(shelfOf(guideline).actions).map(([label, action]) =>
    button(label, () => act(action, path).then(setError)),
  );
  /** @param {Clew.Wording} wording */
  const save = (wording) => act("edit", path, { ...wording });
  return el(
    "li.clew-tile.clew-guideline",
    editing.isOpen
      ? h(Editor, { wording: guideline, save, close: editing.close })
      : words(guideline),
    el(
      "div.clew-row.clew-wrap",
      el(
        "div.clew-inline",
        status !== "active" && tag(status, status === "pending" ? "warn" : "plain"),
        disputes > 0 && tag(count(disputes, "objection"), "bad"),
        facts(
          guideline.bucket && said(`for ${guideline.scope ?? guideline.bucket}`),
          support > 0 && `backed by ${count(support, "turn")}`,
          recalls > 0 ? `recalled ${count(recalls, "time")}` : "not recalled yet",
          time(changed_at),
        ),
      ),
      el(
        "div.clew-inline",
        button("Evidence", () => setShowsEvidence(!showsEvidence), {
          "aria-expanded": showsEvidence,
        }),
        editing.opener("Edit"),
        ...actions,
      ),
    ),
    error && failure(error),
    showsEvidence && h(Evidence, { key: changed_at, path }),
  );
}

/** @param {Clew.Wording} wording */
function words({ content, trigger, rationale }) {
  /** @param {string} label @param {string} text */
  const note = (label, text) =>
    text && el("div.clew-excerpt", el("span.clew-faint", label), el("p", said(text)));
  return el(
    "div",
    el("p.clew-lesson", { dir: "auto" }, content),
    note("When", trigger),
    note("Why", rationale),
  );
}
