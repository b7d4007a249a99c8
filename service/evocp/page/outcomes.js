// The verdict on an outcome, which is a thing that a Pokémon can be: an evolution, or itself.

import { percent } from "./words.js";

/** The widest range that the model gives. */
export const extent = ({ bounds, low, high }) => (bounds ? [bounds.min, bounds.max] : [low, high]);

/** A learned model has only its 90% range, which includes any boost. */
function rangeChance({ cp, low, high, unboosted_cp: unboosted = cp }, cap) {
  const scale = unboosted / cp;
  if (high * scale <= cap) return 1;
  return low * scale > cap ? 0 : 0.5;
}

/** `{kind, text}`, where `kind` is "fits", "conditional", "maybe" or "over". */
export function verdict(outcome, { key, cap }) {
  const { fits, provisional, isConditional } = outcome;
  const chance = fits ? fits[key] : rangeChance(outcome, cap);
  const isCertain = fits && !provisional;
  if (chance === 0) return { kind: "over", text: isCertain ? "Over" : "Likely over" };
  if (chance < 1) return { kind: "maybe", text: fits ? `${percent(chance)} chance` : "Close call" };
  const kind = isConditional || provisional ? "conditional" : "fits";
  if (isConditional) return { kind, text: isCertain ? "Would fit" : "Would likely fit" };
  return { kind, text: isCertain ? "Fits" : "Likely fits" };
}
