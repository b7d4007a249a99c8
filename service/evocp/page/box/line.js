// One line of a box: which Pokémon it is, what it becomes, and how to find it in the game.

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

function best({ leagues }, { key }) {
  const entry = leagues?.[key];
  if (!entry) return null;
  const { cp, level, percent } = entry;
  return el(
    "small",
    `At best CP ${cp} at level ${level} (${percent}% of rank 1), for ${cost(entry)}`,
  );
}

function becoming({ pokemon, species, outcome, evolves, note }, league) {
  const staying = species === outcome.species ? "not evolved" : "no longer a mega";
  const label = [planOf(pokemon), evolves ? "evolved" : staying].filter(Boolean).join(", ");
  return el(
    "div.becoming",
    el("p", capitalized(label), ": CP ", cpFigures(outcome)),
    best(outcome, league),
    condition(outcome),
    note && el("small.condition", note),
  );
}

function ifPurified(line, league) {
  const outcome = { ...line.if_purified, isConditional: line.conditional };
  return el(
    "div.purified",
    el(
      "p",
      "If purified first: CP ",
      cpFigures(outcome),
      " ",
      verdictChip(outcome, league, line.verdict === "weak"),
    ),
    best(outcome, league),
    line.purifying_helps && el("span.tag.helps", "Purifying improves its rank"),
  );
}

function finding({ search, lookalikes }) {
  const warning = `Finds ${lookalikes} in this file: check which is which.`;
  return el("div.finding", searchButton(search), lookalikes > 1 && el("small.condition", warning));
}

export function boxLine(line, league) {
  const outcome = { ...line.outcome, isConditional: line.conditional };
  return el(
    "li.line",
    identity(line),
    verdictChip(outcome, league, line.verdict === "weak"),
    becoming(line, league),
    line.if_purified && ifPurified(line, league),
    finding(line),
  );
}

export const unlistedLine = (line) =>
  el("li.card", identity(line), line.error && el("p.error", serviceProblem(line.error).message));
