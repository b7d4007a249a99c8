// Every outcome's CP and verdicts, small enough to be seen at once on a phone.

import { el, heading, table, withAttributes } from "../dom.js";
import { leagues } from "../leagues.js";
import { condition, cpFigures, verdictChip } from "../outcome-parts.js";
import { nameOf } from "../words.js";

function outcomeRow(outcome) {
  const name = el("span.name", outcome.isStaying ? "Not evolved" : nameOf(outcome));
  const chip = (league) =>
    verdictChip(outcome, league, outcome.target.weak_in?.includes(league.key));
  return el(
    "tr",
    heading("row", name, " ", el("span.figure", cpFigures(outcome)), " ", condition(outcome)),
    leagues.map((league) => el("td", chip(league))),
  );
}

function refusedRow([name, reason]) {
  const cell = withAttributes(el("td", el("small", reason)), { colspan: leagues.length });
  return el("tr", heading("row", name), cell);
}

/** `refused` has `[name, reason]` for each target that is closed to this Pokémon. */
export function verdictTable(outcomes, refused) {
  const columns = leagues.map(({ name, cap }) => [name, " ", el("small", cap)]);
  return table(
    ["Evolution and CP", ...columns],
    [outcomes.map(outcomeRow), refused.map(refusedRow)],
  );
}
