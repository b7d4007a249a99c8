// A species' cut-offs: the CPs before evolving up to which each evolution fits each league.

import { el, heading } from "./dom.js";
import { LEAGUES } from "./leagues.js";

function cell({ always_fits: always, can_fit: can }, highest) {
  if (can === null) return el("td.quiet", "Never");
  if (always === highest) return el("td", "Any CP");
  return el(
    "td",
    always !== null && el("b", `≤ ${always}`),
    " ",
    can !== always && el("small", `maybe ${can}`),
  );
}

export function cutoffsCard({ name, max_cp: highest, evolutions }) {
  const columns = LEAGUES.map((league) => heading("col", league.name, " ", el("small", league.cap)));
  const note = `Up to the CP in bold, every ${name} fits once evolved. Up to the other, some do.`;
  const line = ({ species, requires, cutoffs }) =>
    el(
      "tr",
      heading("row", species, " ", requires && el("small", `if ${requires}`)),
      LEAGUES.map(({ key }) => cell(cutoffs[key], highest)),
    );
  return el(
    "section.card.cutoffs",
    el("h3", "Cut-offs"),
    el("p.quiet", note),
    el(
      "table",
      el("thead", el("tr", heading("col", "Evolved to"), columns)),
      el("tbody", evolutions.map(line)),
    ),
  );
}
