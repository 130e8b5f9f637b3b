// A chat's hand-off note: drafted, edited, and then copied or handed over.

import { command } from "../engine.js";
import { kept, useKept } from "../kept.js";
import { announce } from "../ui/access.js";
import { useAction } from "../ui/action.js";
import { el, h, React } from "../ui/dom.js";
import { field, input, submit, submitted, textarea } from "../ui/forms.js";
import { button, link, Panel } from "../ui/parts.js";

/** @typedef {{goal?: string, text?: string, edited?: boolean, before?: string, waiting?: boolean}} Draft */

/** @param {{chat: string, back: string}} props */
export function Note({ chat, back }) {
  const name = `note/${chat}`;
  const [draft = {}, setDraft] = /** @type {ReturnType<typeof useKept<Draft>>} */ (useKept(name));
  const { goal = "", text, before, waiting } = draft;
  const action = useAction();
  const box = React.useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const [copied, setCopied] = React.useState(/** @type {string | undefined} */ (undefined));
  /** The user may have typed on while a command ran. @returns {Draft} */
  const latest = () => kept(name) ?? {};
  const change = (/** @type {Draft} */ changes) => setDraft({ ...latest(), ...changes });

  /** @param {boolean} withModel */
  function write(withModel) {
    const words = command(
      "handoff draft",
      { goal: goal.trim() || false, "no-model": !withModel },
      chat,
    );
    action.start(
      withModel ? "Asking the model" : "Drafting",
      [words],
      (/** @type {Clew.Note} */ { note, warning }) => {
        const old = latest();
        change({ text: note, edited: false, before: old.edited ? old.text : old.before });
        return warning ?? undefined;
      },
    );
  }
  React.useEffect(() => void (text === undefined && write(false)), []);

  function handOver() {
    const commands = [
      command("handoff edit", { replace: text }, chat),
      command("handoff start", { "no-model": true }, chat),
    ];
    action.start("Handing over", commands, (/** @type {Clew.Note} */ { next }) => {
      change({ waiting: true });
      return next;
    });
  }

  const takeBack = () =>
    action.start(
      "Taking it back",
      [command("handoff cancel", {}, chat)],
      (/** @type {{cancelled: boolean}} */ { cancelled }) => {
        change({ waiting: false });
        return cancelled ? "No chat will start with it." : "No note was waiting any more.";
      },
    );

  async function copy() {
    box.current?.select();
    // The clipboard is closed to a page that came by plain HTTP from another machine.
    const isCopied = await navigator.clipboard?.writeText(text ?? "").then(
      () => true,
      () => false,
    );
    if (isCopied || document.execCommand("copy")) {
      setCopied(text);
      announce("Copied");
    }
  }

  return h(
    Panel,
    { title: "Hand-off note", aside: link(back, "Close") },
    el(
      "form.clew-editor",
      { onSubmit: submitted(() => write(false)) },
      field(
        "What the next chat is for",
        input(goal, (goal) => change({ goal }), { placeholder: "Optional", autoFocus: true }),
      ),
      el(
        "div.clew-inline",
        submit("Draft again", action.busy),
        button("Draft with the model's summary", () => write(true), action.busy),
      ),
      action.outcome,
      text !== undefined &&
        field(
          "The note",
          textarea(text, (text) => change({ text, edited: true }), {
            ref: box,
            className: "clew-note",
          }),
        ),
      text !== undefined &&
        el(
          "div.clew-inline",
          button(copied === text ? "Copied" : "Copy", copy),
          button("Hand over", handOver, action.busy),
          waiting && button("Take it back", takeBack, action.busy),
          before &&
            button("Bring back my edits", () =>
              change({ text: before, edited: true, before: draft.edited ? text : undefined }),
            ),
        ),
    ),
  );
}
