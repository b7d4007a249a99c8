// One line of a box: which Pokémon it is, what it becomes, and how to find it in the game.

import { purifiedSlot } from "./purifying.js";
import { searchButton } from "../copy.js";
import { el, withAttributes } from "../dom.js";
import { linkTo } from "../calculator/form.js";
import { condition, cost, cpFigures, verdictChip } from "../outcome-parts.js";
import { serviceProblem } from "../problems.js";
import { capitalized, planOf, span, statusesOf } from "../words.js";

function facts({ row, pokemon, level_range: levels, partial_ivs: partialIvs }) {
  const { hp, ivs = partialIvs, level = levels && span(...levels), gender } = pokemon;
  const given = [
    hp && `HP ${hp}`,
    ivs && `IVs ${ivs.attack ?? "?"}/${ivs.defense ?? "?"}/${ivs.stamina ?? "?"}`,
    level && `level ${level}`,
    gender,
    `row ${row}`,
  ];
  return given
    .filter(Boolean)
    .map((fact) => fact.replace(" ", "\u00a0"))
    .join(", ");
}

function identity(row) {
  const { pokemon, nickname, species = pokemon.species } = row;
  const name = [species || "No species", pokemon.cp && `CP\u00a0${pokemon.cp}`]
    .filter(Boolean)
    .join(", ");
  return el(
    "div.identity",
    withAttributes(el("a", name), { href: linkTo({ ...pokemon, species }) }),
    nickname && [" ", el("q", el("bdi", nickname))],
    statusesOf(pokemon).map((status) => [" ", el("span.tag", status)]),
    " ",
    el("small", facts(row)),
  );
}

function becoming({ row, outcome }, league) {
  const plan = planOf(row.pokemon);
  const entry = outcome.leagues?.[league.key];
  const action = outcome.isStaying ? "not evolved" : "evolved";
  const label =
    outcome.isStaying && !plan
      ? "As it is"
      : capitalized([plan, action].filter(Boolean).join(", "));
  const doubt = row.note;
  return el(
    "div.becoming",
    el("p", label, outcome.cp && [": CP ", cpFigures(outcome)]),
    entry && el("small", `At best CP ${entry.cp} at level ${entry.level}, for ${cost(entry)}`),
    condition(outcome),
    // A note is of the evolutions, or else of why there are none.
    doubt && (!outcome.isStaying || !row.evolutions.length) && el("small.condition", doubt),
  );
}

function finding({ search, lookalikes }) {
  const warning = `Finds ${lookalikes} in this file: check which is which.`;
  return el("div.finding", searchButton(search), lookalikes > 1 && el("small.condition", warning));
}

export function boxLine(line, league) {
  const { row, outcome } = line;
  return el(
    "li.line",
    identity(row),
    verdictChip(outcome, league),
    becoming(line, league),
    purifiedSlot(line),
    finding(row),
  );
}

export function unlistedLine({ row }) {
  return el(
    "li.card",
    identity(row),
    row.error && el("p.error", serviceProblem(row.error).message),
  );
}
