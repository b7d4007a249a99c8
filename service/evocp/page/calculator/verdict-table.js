// Every outcome's CP and verdicts, small enough to be seen at once on a phone.

import { el, heading, table, withAttributes } from "../dom.js";
import { leagues } from "../leagues.js";
import { condition, cpFigures, verdictChip } from "../outcome-parts.js";
import { nameOf } from "../words.js";

export const targetOf = (species, name) => species.evolutions.find((one) => one.species === name);

function outcomeRow(outcome, species) {
  const { isStaying } = outcome;
  const name = el("span.name", isStaying ? "Not evolved" : nameOf(outcome));
  const needs = !isStaying && condition(outcome, targetOf(species, outcome.species));
  return el(
    "tr",
    heading("row", name, " ", el("span.figure", cpFigures(outcome)), " ", needs),
    leagues.map((league) => el("td", verdictChip(outcome, league))),
  );
}

function refusedRow([name, reason]) {
  const cell = withAttributes(el("td", el("small", reason)), { colspan: leagues.length });
  return el("tr", heading("row", name), cell);
}

/** `refused` has `[name, reason]` for each target that is closed to this Pokémon. */
export function verdictTable(outcomes, refused, species) {
  const columns = leagues.map(({ name, cap }) => [name, " ", el("small", cap)]);
  const rows = [outcomes.map((outcome) => outcomeRow(outcome, species)), refused.map(refusedRow)];
  return table(["Evolution and CP", ...columns], rows);
}
