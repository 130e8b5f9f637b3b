// Chats: a search or a list, one chat to read, or those that are kept out.

import { IdleNotice } from "../idle.js";
import { countIn } from "../place.js";
import { el, h } from "../ui/dom.js";
import { Excluded } from "./excluded.js";
import { Query } from "./query.js";
import { Reader } from "./reader.js";
import { Results } from "./results.js";

/** @param {{parameters: import("../place.js").Parameters}} props */
export function Chats({ parameters }) {
  const { chat, turn, find, note, view, offset, ...query } = parameters;
  if (chat) return h(Reader, { key: chat, chat, place: parameters });
  if (view === "excluded") return h(Excluded, {});
  return el(
    "div.clew-stack",
    h(IdleNotice, { name: "search" }),
    h(Query, { query }),
    h(Results, { query, offset: countIn(offset) }),
  );
}
