// The parts of an outcome that both views show.

import { el } from "./dom.js";
import { extent, verdict } from "./outcomes.js";
import { count, span } from "./words.js";

/** The verdict, over its rank if it has one, or over a warning if its species stays weak. */
export function verdictChip(outcome, league, isWeak) {
  const { kind, text } = verdict(outcome, league);
  const rank = outcome.leagues?.[league.key]?.rank;
  if (isWeak && kind !== "over")
    return el("span.verdict.weak", el("b", text), " ", el("small", "but weak"));
  return el(`span.verdict.${kind}`, el("b", text), rank && [" ", el("small", `Rank ${rank}`)]);
}

/** The CP, with its range unless it is exact, and without any boost. */
export function cpFigures(outcome) {
  const [low, high] = extent(outcome);
  return [
    el("b", outcome.cp),
    low !== high && [" ", el("small", span(low, high))],
    outcome.unboosted_cp && [" ", el("small", `${outcome.unboosted_cp} unboosted`)],
  ];
}

function kindOf({ stage, by_name: isByName }) {
  if (stage === "mega") return "Temporary. ";
  return isByName ? "Not a regular evolution. " : "";
}

/** What it depends on. `target` is its entry among the species' evolutions, if at hand. */
export function condition({ requires, provisional, target = {} }) {
  const doubt = provisional ? "Provisional. " : "";
  const text = doubt + kindOf(target) + (requires ? `Requires: ${requires}` : "");
  return text && el("small.condition", text);
}

/** What it costs to reach a league entry's level. */
export function cost({ stardust, candy, xl_candy: xl }) {
  const amount = (number, name) =>
    number === undefined ? `${name} unknown` : number > 0 && `${count(number)}\u00a0${name}`;
  const parts = [amount(stardust, "stardust"), amount(candy, "candy"), amount(xl, "XL candy")];
  return parts.filter(Boolean).join(", ") || "nothing";
}
