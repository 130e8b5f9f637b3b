// What can be done with a chat.

import { command } from "../engine.js";
import { hermesAddress } from "../host.js";
import { keep } from "../kept.js";
import { go } from "../place.js";
import { Confirmation, useAction } from "../ui/action.js";
import { el, h, React } from "../ui/dom.js";
import { button, link } from "../ui/parts.js";

const KEEP_OUT =
  "Clew then erases what it took from this chat, and no longer searches it or learns from it. The chat itself stays where it is.";

/** @param {{page: Clew.Chat, at: import("./reader.js").Move}} props */
export function Actions({ page: { session_id, agent, resume }, at }) {
  const action = useAction();
  const [isAsking, setAsking] = React.useState(false);
  const [wasRetitled, setRetitled] = React.useState(false);
  const isAddress = resume !== null && /^https:/.test(resume);
  const look = { className: "clew-link-button" };

  function retitle() {
    const words = wasRetitled
      ? command("titles undo", {}, session_id)
      : command("titles rename-now", { force: true }, session_id);
    action.start(wasRetitled ? "Undoing" : "Asking the model", [words], () =>
      setRetitled(!wasRetitled),
    );
  }

  function keepOut() {
    setAsking(false);
    action.start("Erasing", [command("exclude", {}, session_id)], () => {
      keep(`note/${session_id}`, undefined);
      go("chats", { view: "excluded" });
    });
  }

  return el(
    "div.clew-stack",
    el(
      "div.clew-inline",
      !agent && link(hermesAddress("chat", { resume: session_id }), "Continue", look),
      isAddress &&
        link(resume, `Continue in ${agent}`, { ...look, target: "_blank", rel: "noreferrer" }),
      link(at({ note: 1 }), "Hand-off note", look),
      !agent && button(wasRetitled ? "Undo the title" : "New title", retitle, action.busy),
      button("Keep out", () => setAsking(!isAsking), { "aria-expanded": isAsking }),
    ),
    resume && !isAddress && el("p.clew-faint", `To continue in ${agent}: `, el("code", resume)),
    isAsking &&
      h(Confirmation, {
        question: KEEP_OUT,
        yes: "Keep it out",
        confirm: keepOut,
        cancel: () => setAsking(false),
      }),
    action.outcome,
  );
}
