// The form for a guideline. What is typed stays until it is saved or discarded.

import { command } from "../engine.js";
import { useKept } from "../kept.js";
import { useAction } from "../ui/action.js";
import { el, React } from "../ui/dom.js";
import { field, input, select, submit, submitted, textarea } from "../ui/forms.js";
import { button, said } from "../ui/parts.js";
import { ENFORCEMENTS, KINDS } from "./conditions.js";

/**
 * @typedef {keyof typeof LABELS} Name
 * @typedef {{changes: Partial<Record<Name, string>>, base?: Clew.Guideline}} Draft
 *   `base` is the guideline as it was when the editor opened.
 */

const LABELS = {
  content: "What to do",
  trigger: "When it applies",
  rationale: "Why",
  kind: "Given",
  project: "Only in the project",
  expires: "Last day",
  on_command: "Before a command like",
  on_file: "Before writing a file like",
  enforce: "At such a call",
};
const NAMES = /** @type {Name[]} */ (Object.keys(LABELS));

/** @param {Clew.Guideline | undefined} guideline @param {Name} name */
function textOf(guideline, name) {
  if (name === "kind" && guideline?.kind_inferred) return "";
  return guideline?.[name] ?? (name === "enforce" ? "remind" : "");
}

/**
 * An editor is open while it has a draft. Its button gets the focus back when it closes.
 * @param {Clew.Guideline} [guideline] None for a new one.
 */
export function useEditing(guideline) {
  const id = React.useId();
  const [draft, setDraft] = /** @type {ReturnType<typeof useKept<Draft>>} */ (
    useKept(`guideline/${guideline?.path ?? ""}`)
  );
  // One that comes back with its page does not take the focus.
  const wasAskedFor = React.useRef(false);
  function open() {
    wasAskedFor.current = true;
    if (!draft) setDraft({ changes: {}, base: guideline });
  }
  return {
    guideline,
    draft,
    setDraft,
    wasAskedFor,
    /** @param {string} label @param {object} [more] */
    opener: (label, more) => button(label, open, { id, "aria-expanded": Boolean(draft), ...more }),
    close() {
      setDraft(undefined);
      document.getElementById(id)?.focus();
    },
  };
}

/** @param {{editing: ReturnType<typeof useEditing>, saved?: () => void}} props */
export function Editor({ editing, saved }) {
  const { guideline, draft: { changes, base } = { changes: {} }, setDraft, close } = editing;
  const action = useAction();
  const isBusy = action.busy["aria-disabled"];
  const changed = NAMES.filter(
    (name) => (changes[name] ?? textOf(base, name)) !== textOf(base, name),
  );
  const clashes = changed.filter(
    (name) =>
      textOf(guideline, name) !== textOf(base, name) && textOf(guideline, name) !== changes[name],
  );

  // Only what was changed here is sent, so that a change to another field elsewhere stays.
  function save() {
    if (guideline && changed.length === 0) return close();
    const own = Object.fromEntries(changed.map((name) => [name.replace("_", "-"), changes[name]]));
    const { content = "", ...others } = own;
    const words = guideline
      ? command("guidelines edit", { ...own, expect: guideline.changed_at }, guideline.path)
      : command("guidelines add", others, content);
    action.start("Saving", [words], () => {
      close();
      saved?.();
      return "Saved.";
    });
  }

  /** @param {Name} name @param {typeof input} control @param {object} [more] */
  const row = (name, control, more) => {
    const type = (/** @type {string} */ value) =>
      setDraft({ base, changes: { ...changes, [name]: value } });
    return field(
      LABELS[name],
      control(changes[name] ?? textOf(guideline, name), type, { readOnly: isBusy, ...more }),
    );
  };
  /** @param {Record<string, string>} options @returns {typeof input} */
  const among = (options) => (value, type) =>
    select(Object.entries(options), value, type, { disabled: isBusy });
  const inferred = guideline?.kind_inferred ? `: ${guideline.kind}` : "";
  const onKeyDown = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Escape" && changed.length === 0 && close();
  const theirs = clashes.map((name) =>
    el("p", `${LABELS[name]}: `, said(textOf(guideline, name) || "nothing")),
  );
  return el(
    "form.clew-editor",
    { onSubmit: submitted(save), onKeyDown },
    row("content", textarea, { rows: 2, required: true, autoFocus: editing.wasAskedFor.current }),
    row("trigger", textarea, { placeholder: "Optional: the kind of task" }),
    row("rationale", textarea, { placeholder: "Optional" }),
    el(
      "div.clew-fields.clew-conditions",
      row("kind", among({ "": `As its words imply${inferred}`, ...KINDS })),
      row("project", input, { placeholder: "Any, or a folder" }),
      row("expires", input, { type: "date" }),
      row("on_command", input, { placeholder: "A pattern, as in git push" }),
      row("on_file", input, { placeholder: "A pattern, as in \\.sql$" }),
      row("enforce", among(ENFORCEMENTS)),
    ),
    action.outcome,
    clashes.length > 0 &&
      el(
        "div.clew-notice",
        { role: "note", "data-tone": "warn" },
        el("div", el("strong", "It was changed elsewhere, to this:"), ...theirs),
      ),
    el(
      "div.clew-inline",
      submit(clashes.length > 0 ? "Save over it" : "Save", action.busy),
      button(changed.length > 0 ? "Discard" : "Cancel", close),
    ),
  );
}
