// The skills that cost more than they give: `clew skills audit`.

import { command, useCommand } from "../engine.js";
import { hermesAddress } from "../host.js";
import { el, h } from "../ui/dom.js";
import { capitalised, count, sum, whole } from "../ui/format.js";
import { empty, facts, link, loaded, Panel, prose, said, useFirst } from "../ui/parts.js";

const KINDS = {
  duplicates: "Duplicates",
  never_taken: "Suggested, never taken",
  vague: "Too vague to route",
  broken: "Broken",
  never_loaded: "Never loaded",
};

export function Audit() {
  return loaded(useCommand(command("skills audit")), (/** @type {Clew.Audit} */ audit) => {
    const kinds = /** @type {(keyof typeof KINDS)[]} */ (Object.keys(KINDS));
    const groups = kinds
      .filter((kind) => audit[kind].length > 0)
      .map((kind) => h(Group, { key: kind, title: KINDS[kind], skills: audit[kind] }));
    const offered = count(audit.skills, "skill");
    return el(
      "div.clew-stack",
      groups.length > 0
        ? el(
            "p",
            `Of ${offered}, those below add about ${count(audit.tokens, "token")} to each request. `,
            link(hermesAddress("skills"), "Switch skills off in Hermes"),
          )
        : empty("Nothing to tidy", `None of ${offered} is a duplicate, unused, vague or broken.`),
      ...audit.warnings.map((it) => el("div.clew-notice", { "data-tone": "warn" }, prose(it))),
      groups,
    );
  });
}

/** @param {{title: string, skills: Clew.FlaggedSkill[]}} props */
function Group({ title, skills }) {
  const [shown, more] = useFirst(skills, 8);
  const rows = shown.map(({ name, path, tokens, problem, fix }) =>
    el(
      "li",
      el(
        "div.clew-row",
        el("strong", said(name)),
        el("span.clew-faint.clew-whole", count(tokens, "token")),
      ),
      capitalised(problem) !== title && prose(capitalised(problem)),
      el("div.clew-faint", prose(capitalised(fix))),
      path && facts(said(path)),
    ),
  );
  const aside = `${count(skills.length, "skill")}, ${whole(sum(skills.map((it) => it.tokens)))} tokens`;
  return h(Panel, { title, aside }, el("ul.clew-list", ...rows), more);
}
