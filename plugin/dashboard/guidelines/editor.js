// The form for a guideline's words.

import { el, React } from "../ui/dom.js";
import { submit, submitted } from "../ui/forms.js";
import { button, failure } from "../ui/parts.js";

/** Whether an editor is open. Its button gets the focus back when it closes. */
export function useEditing() {
  const id = React.useId();
  const [isOpen, setOpen] = React.useState(false);
  return {
    isOpen,
    /** @param {string} label */
    opener: (label) => button(label, () => setOpen(!isOpen), { id, "aria-expanded": isOpen }),
    close() {
      setOpen(false);
      document.getElementById(id)?.focus();
    },
  };
}

/**
 * It stays open with what was typed until `save` succeeds.
 * @param {object} props
 * @param {Clew.Wording} [props.wording]
 * @param {(wording: Clew.Wording) => Promise<string | undefined>} props.save
 * @param {() => void} props.close
 */
export function Editor({ wording, save, close }) {
  const [state, setState] = React.useState(/** @type {{busy?: true, error?: string}} */ ({}));
  const onSubmit = submitted(async ({ content, trigger, rationale }) => {
    if (state.busy) return;
    setState({ busy: true });
    const error = await save({ content, trigger, rationale });
    setState({ error });
    if (!error) close();
  });
  const onKeyDown = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Escape" && !event.isComposing && close();
  /** @param {string} label @param {keyof Clew.Wording} name @param {object} more */
  const field = (label, name, more) => {
    const box = el("textarea", {
      name,
      defaultValue: wording?.[name],
      dir: "auto",
      rows: 1,
      ...more,
    });
    return el("label", el("span.clew-label", label), box);
  };
  return el(
    "form.clew-editor",
    { onSubmit, onKeyDown, "aria-busy": state.busy },
    field("What to do", "content", { rows: 2, required: true, autoFocus: true }),
    field("When it applies", "trigger", { placeholder: "Optional: the kind of task" }),
    field("Why", "rationale", { placeholder: "Optional" }),
    state.error && failure(state.error),
    el("div.clew-inline", submit("Save"), button("Cancel", close)),
  );
}
