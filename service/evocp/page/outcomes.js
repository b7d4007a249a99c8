// What a result says of each thing that a Pokémon can be: one of its evolutions, or itself.

import { percent, planOf } from "./words.js";

// Other notes, such as what a trade would save, do not put an evolution in doubt.
const DOUBT = /may not evolve|at random/;

/** The result's evolutions, each with whether its note casts a `doubt` on it. */
export const evolutionsOf = (result) =>
  result.evolutions.map((evolution) => ({ ...evolution, doubt: DOUBT.test(result.note ?? "") }));

/** Not evolving. It has no `cp` under a plan, since the service predicts only evolutions' CP. */
export function stayingOf({ species, leagues }, pokemon) {
  const cp = planOf(pokemon) ? undefined : pokemon.cp;
  return { species, leagues, cp, isStaying: true, isBoosted: pokemon.best_buddy };
}

/** The widest range that the model gives. */
export const extent = ({ bounds, low, high }) => (bounds ? [bounds.min, bounds.max] : [low, high]);

const FITS = { kind: "fits", text: "Fits" };
const OVER = { kind: "over", text: "Over" };
const UNKNOWN = { kind: "unknown", text: "Needs IVs" };

function stayingVerdict({ leagues, cp, isBoosted }, { key, cap }) {
  if (leagues) return key in leagues ? FITS : OVER;
  if (cp <= cap) return FITS;
  return cp && !isBoosted ? OVER : UNKNOWN;
}

function chanceVerdict(chance) {
  if (chance === 1) return FITS;
  return chance === 0 ? OVER : { kind: "maybe", text: `${percent(chance)} chance` };
}

/** A learned model has only its 90% range, which promises nothing and includes any boost. */
function rangeVerdict({ cp, low, high, unboosted_cp: unboosted = cp }, cap) {
  const scale = unboosted / cp;
  if (high * scale <= cap) return { kind: "fits", text: "Likely fits" };
  if (low * scale > cap) return { kind: "over", text: "Likely over" };
  return { kind: "maybe", text: "Close call" };
}

/** `{kind, text}`, where `kind` is "fits", "conditional", "maybe", "over" or "unknown". */
export function verdict(outcome, league) {
  const { isStaying, fits, requires, doubt } = outcome;
  if (isStaying) return stayingVerdict(outcome, league);
  const plain = fits ? chanceVerdict(fits[league.key]) : rangeVerdict(outcome, league.cap);
  if (plain.kind !== "fits" || !(requires || doubt)) return plain;
  return { kind: "conditional", text: fits ? "Would fit" : "Would likely fit" };
}
