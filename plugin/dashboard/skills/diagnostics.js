// What is needed only when routing surprises.

import { el } from "../ui/dom.js";
import { capitalised, count, exactly, spoken, whole } from "../ui/format.js";
import { said, table } from "../ui/parts.js";
import { evidenceInWords } from "./suggestions.js";

/** @param {Clew.Stats} stats */
export function diagnostics({ diagnostics, performance, latest }) {
  const { catalog, since } = diagnostics;
  const matrix =
    catalog.matrix_source && `${catalog.matrix_source}, ${count(catalog.matrix_topics, "topic")}`;
  const setting = [
    ["Profile", catalog.profile],
    ["Skills on offer", whole(catalog.offered)],
    ["Withheld", whole(catalog.withheld)],
    ["Unreadable", whole(catalog.unreadable.length)],
    ["Listed by", catalog.host_listed ? "Hermes" : "Clew's own scan"],
    ["Matrix", said(matrix ?? "none")],
    ["Records since", since ? exactly(since) : "none"],
  ];
  const spreads = /** @type {const} */ (["confidence", "score", "milliseconds"]).flatMap((name) => {
    const it = performance[name];
    return it ? [[capitalised(name), ...[it.min, it.median, it.p95, it.max].map(whole)]] : [];
  });
  const rejected = (latest?.rejected ?? []).map((it) => [
    said(it.name),
    spoken(it.verdict),
    whole(it.score),
  ]);
  return el(
    "details.clew-tile.clew-diagnostics",
    el("summary.clew-label", "Diagnostics"),
    el(
      "div.clew-columns",
      table(["Catalog", "Now"], setting),
      rejected.length > 0 && table(["Last rejected", "Why", "Score"], rejected, 2),
      spreads.length > 0 && table(["Spread", "Least", "Median", "95%", "Most"], spreads),
      tally("Evidence", diagnostics.evidence, evidenceInWords),
      tally("Silent because", diagnostics.silences),
      tally("Rejected because", diagnostics.rejections),
      tally("Read by", diagnostics.readings),
      tally("Platform", diagnostics.platforms),
    ),
  );
}

/** @param {string} label @param {Clew.Tally} counts */
function tally(label, counts, inWords = spoken) {
  const rows = Object.entries(counts)
    .sort(([, one], [, other]) => other - one)
    .map(([name, times]) => [inWords(name), whole(times)]);
  return rows.length > 0 && table([label, "Times"], rows);
}
