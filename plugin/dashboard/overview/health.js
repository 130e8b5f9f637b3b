// Health in one line, and each fault with its fix: `clew status` and `clew doctor`.

import { command } from "../engine.js";
import { useAction } from "../ui/action.js";
import { el, h, React } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { button, Panel, prose, tag } from "../ui/parts.js";

const TONES = /** @type {const} */ ({ error: "bad", warning: "warn" });

/** @param {{status: Clew.Status}} props */
export function Health({ status }) {
  const { severity, summary } = status.overall;
  const action = useAction();
  // What only the slower checks found.
  const [further, setFurther] = React.useState(/** @type {Clew.Finding[]} */ ([]));
  const findings = [...status.findings, ...further];
  const worst = further.some((it) => it.severity === "error")
    ? "error"
    : (severity ?? further[0]?.severity);

  /** @param {boolean} fix */
  const check = (fix) =>
    action.start(
      fix ? "Repairing" : "Checking",
      [command("doctor", { fix })],
      (/** @type {Clew.Diagnosis} */ found) => {
        const isNew = (/** @type {Clew.Finding} */ it) =>
          status.findings.every(({ problem }) => problem !== it.problem);
        setFurther(found.findings.filter(isNew));
        return [...found.fixed, `Checked: ${count(found.findings.length, "finding")}.`].join(" ");
      },
    );
  const retry = () =>
    action.start(
      "Running the waiting work",
      [command("work")],
      (/** @type {Clew.Work} */ { done, waiting, errors }) =>
        [`${count(done, "task")} done, ${waiting} waiting.`, ...errors].join("\n"),
    );
  const isAdvised = (/** @type {string} */ words) =>
    findings.some(({ fix }) => fix.includes(`\`clew ${words}\``));

  return el(
    "div.clew-stack",
    el(
      "div.clew-notice",
      { role: "group", "aria-label": "Health", "data-tone": worst ? TONES[worst] : "good" },
      el(
        "p",
        el("strong", further.length > 0 && !severity ? "The full check found faults." : summary),
      ),
      el(
        "div.clew-inline",
        isAdvised("work") && button("Retry now", retry, action.busy),
        isAdvised("doctor --fix") && button("Repair", () => check(true), action.busy),
        button("Check everything", () => check(false), action.busy),
      ),
    ),
    action.outcome,
    findings.length > 0 &&
      h(Panel, { title: "Needs attention" }, el("ul.clew-list", ...findings.map(finding))),
  );
}

/** @param {Clew.Finding} finding */
function finding({ severity, problem, fix }) {
  return el(
    "li.clew-finding",
    tag(severity, TONES[severity]),
    el("div", prose(problem), el("div.clew-faint", prose(fix))),
  );
}
