// The other agents whose chats Clew reads: `clew sources`.

import { command, useCommand } from "../engine.js";
import { useKept } from "../kept.js";
import { address } from "../place.js";
import { Confirmation, useAction } from "../ui/action.js";
import { el, h, React } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { field, input, select, submit, submitted, toggle } from "../ui/forms.js";
import { button, facts, link, loaded, Panel, prose, said, tag } from "../ui/parts.js";

/** @typedef {{kind: string, path: string, keep?: boolean}} Draft */

/** @type {Record<string, string>} */
const AGENTS = {
  "claude-code": "Claude Code",
  codex: "Codex",
  chatgpt: "ChatGPT export",
  claude: "Claude export",
};
const EXPORTED = ["chatgpt", "claude"];
const ABOUT =
  "Clew can search the chats of your other agents too. Only you see them, and their files are only read.";

export function Sources() {
  const answer = useCommand(command("sources list"));
  const action = useAction();
  const [draft = { kind: "claude-code", path: "" }, setDraft] =
    /** @type {ReturnType<typeof useKept<Draft>>} */ (useKept("source"));
  const isExport = EXPORTED.includes(draft.kind);

  /** @param {Draft} source */
  function add(source) {
    const { kind, path, keep } = source;
    const words = command("sources add", { keep }, kind, ...(path.trim() ? [path.trim()] : []));
    action.start(
      "Reading its chats",
      [words],
      (/** @type {Clew.Sources} */ { sources: [added] }) => {
        if (source === draft) setDraft(undefined);
        return `Added ${count(added.sessions, "chat")}.`;
      },
    );
  }

  /** @param {Clew.Sources["found"][number]} found */
  const offer = ({ kind, path }) =>
    el(
      "li.clew-row",
      { key: path },
      el("div", el("p", `${AGENTS[kind]} was found`), facts(said(path))),
      button("Add", () => add({ kind, path }), {
        "aria-label": `Add ${AGENTS[kind]}`,
        ...action.busy,
      }),
    );
  const keepLabel = "Keep a chat after its file is deleted";
  return h(
    Panel,
    { title: "Sources" },
    prose(ABOUT),
    loaded(
      answer,
      (/** @type {Clew.Sources} */ { sources, found }) =>
        sources.length + found.length > 0 &&
        el(
          "ul.clew-list",
          sources.map((source) => h(Source, { key: source.kind + source.path, source })),
          found.map(offer),
        ),
    ),
    el(
      "form.clew-editor",
      { onSubmit: submitted(() => add(draft)) },
      el(
        "div.clew-fields",
        field(
          "Agent",
          select(Object.entries(AGENTS), draft.kind, (kind) => setDraft({ ...draft, kind })),
        ),
        field(
          "Path on Hermes' machine",
          input(draft.path, (path) => setDraft({ ...draft, path }), {
            required: isExport,
            placeholder: isExport ? "The zip, or its JSON" : "Its usual folder",
          }),
        ),
      ),
      !isExport &&
        el(
          "label.clew-inline",
          toggle(keepLabel, Boolean(draft.keep), () => setDraft({ ...draft, keep: !draft.keep })),
          keepLabel,
        ),
      submit("Add the source", action.busy),
    ),
    action.outcome,
  );
}

/** @param {{source: Clew.Source}} props */
function Source({ source: { kind, path, keep, missing, sessions, problems } }) {
  const action = useAction();
  const [isAsking, setAsking] = React.useState(false);
  const question = `Clew then erases all that it took from there.${keep ? " It may hold the only copy of some chats." : ""}`;
  function remove() {
    setAsking(false);
    action.start("Erasing", [
      command("sources remove", { yes: true }, kind, ...(EXPORTED.includes(kind) ? [] : [path])),
    ]);
  }
  return el(
    "li.clew-stack",
    el(
      "div.clew-row",
      el(
        "div",
        el("p", el("strong", AGENTS[kind] ?? kind), " ", missing && tag("folder missing", "warn")),
        facts(
          link(address("chats", { source: kind }), count(sessions, "chat")),
          said(path),
          keep && "kept as a copy",
        ),
        ...problems.map(({ path, problem }) => facts(said(`${path}: ${problem}`))),
      ),
      button("Remove", () => setAsking(true), {
        "aria-label": `Remove ${AGENTS[kind]}`,
        ...action.busy,
      }),
    ),
    isAsking &&
      h(Confirmation, {
        question,
        yes: "Erase its chats",
        confirm: remove,
        cancel: () => setAsking(false),
      }),
    action.outcome,
  );
}
