// One setting. A switch acts at once; anything else waits for Save.

import { command } from "../engine.js";
import { useKept } from "../kept.js";
import { useAction } from "../ui/action.js";
import { el, React } from "../ui/dom.js";
import { input, select, submit, submitted, toggle } from "../ui/forms.js";
import { button, facts, prose, said } from "../ui/parts.js";

/** @typedef {{text: string, base: Clew.Setting["value"]}} Draft What is typed, and over which value. */

/** As `clew config` takes it. @param {Clew.Setting["value"]} value */
const written = (value) => (Array.isArray(value) ? value.join(", ") : String(value ?? ""));

/** @param {{setting: Clew.Setting}} props */
export function Row({ setting }) {
  const { key, value, kind, help, source, takes, choices, overridden } = setting;
  const [draft, setDraft] = /** @type {ReturnType<typeof useKept<Draft>>} */ (
    useKept(`setting/${key}`)
  );
  const action = useAction();
  const id = React.useId();
  const isOutdated = draft !== undefined && written(draft.base) !== written(value);

  /** @param {string} [text] Without one, the setting is reset. */
  function save(text) {
    const options = { reset: text === undefined, expect: JSON.stringify(value) };
    const words = command("config", options, key, ...(text === undefined ? [] : [text]));
    action.start("Saving", [words], () => {
      setDraft(undefined);
      return "Saved.";
    });
  }

  /** @param {string} text */
  function type(text) {
    action.clear();
    setDraft(text === written(value) ? undefined : { text, base: draft ? draft.base : value });
  }

  const typed = draft?.text ?? written(value);
  const common = { "aria-label": key, "aria-describedby": id, disabled: overridden };
  const control =
    kind === "switch"
      ? toggle(key, value === true, () => save(String(!value)), { ...common, ...action.busy })
      : kind === "choice"
        ? select(
            choices.map((it) => [it, it]),
            typed,
            type,
            common,
          )
        : input(typed, type, {
            ...common,
            placeholder: kind === "list" ? "With commas" : "Not set",
          });
  const onSubmit = submitted(
    () => draft && save(kind === "number" && !typed.trim() ? undefined : typed),
  );
  return el(
    "li.clew-setting",
    el(
      "div",
      el("code", key),
      el("div", { id }, prose(help)),
      facts(
        kind === "number" && takes,
        source !== "default" && `default: ${written(setting.default) || "none"}`,
        source !== "default" && `set by ${source}`,
        overridden && "unset that variable to change it here",
      ),
    ),
    el(
      "form.clew-inline",
      { onSubmit },
      control,
      draft && submit(isOutdated ? "Save over it" : "Save", action.busy),
      draft && button("Discard", () => type(written(value))),
      !draft &&
        setting.written &&
        button("Reset", () => save(), { "aria-label": `Reset ${key}`, ...action.busy }),
    ),
    isOutdated &&
      el(
        "p.clew-notice",
        { "data-tone": "warn" },
        el("span", "Changed elsewhere, to: ", said(written(value) || "none")),
      ),
    action.outcome,
  );
}
