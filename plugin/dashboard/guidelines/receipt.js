// Says what was done to a guideline.

import { el, React } from "../ui/dom.js";
import { button, failure, said } from "../ui/parts.js";

const DONE = {
  add: "Added",
  edit: "Saved",
  approve: "Approved",
  forget: "Forgotten",
  restore: "Restored",
};

/** @param {{change: import("./page.js").Change, act: import("./page.js").Act, dismiss: () => void}} props */
export function Receipt({ change: { action, guideline }, act, dismiss }) {
  const frame = React.useRef(/** @type {HTMLElement | null} */ (null));
  const [error, setError] = React.useState(/** @type {string | undefined} */ (undefined));
  React.useEffect(() => {
    // The button that had the focus leaves with its guideline.
    if (action !== "add" && action !== "edit") frame.current?.focus({ preventScroll: true });
  }, []);
  if (error) return failure(error, button("Dismiss", dismiss));
  return el(
    "div.clew-notice.clew-receipt",
    { ref: frame, tabIndex: -1, role: "status", "data-tone": "good" },
    el("p", el("strong", `${DONE[action]}: `), said(guideline.content)),
    action === "forget" && button("Restore", () => act("restore", guideline.path).then(setError)),
    button("Dismiss", dismiss),
  );
}
