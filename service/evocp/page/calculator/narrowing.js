// What else the player could tell the model, and where the game shows it.

import { button, el } from "../dom.js";
import { focusField } from "./form.js";
import { extent } from "../outcomes.js";

const HINTS = {
  hp: ["Add HP", "HP is the second number under its health bar."],
  stardust: ["Add stardust", "Stardust is the cost beside its Power Up button."],
  level: ["Add level", "A scanner app can tell you its level."],
  ivs: ["Add IVs", "IVs are the three bars under Appraise, and give its rank, cost and exact CP."],
};

/** `usable` names the fields that the model takes into account. Null if none would help. */
export function narrowingHints(pokemon, outcomes, usable, isRanked) {
  const isExact = outcomes.map(extent).every(([low, high]) => low === high);
  if (isExact && isRanked) return null;
  // Stardust only hints at the level, so the level is asked for after it and replaces it.
  const isMoot = { stardust: "level" in pokemon, level: !("stardust" in pokemon) };
  const fields = (isExact ? ["ivs"] : Object.keys(HINTS)).filter(
    (field) => usable.includes(field) && !(field in pokemon) && !isMoot[field],
  );
  if (!fields.length) return null;
  const add = (field) => button("button.button", () => focusField(field), HINTS[field][0]);
  return el(
    "section.narrowing",
    el("h3", "What would tell you more"),
    fields.map(add),
    el("p.quiet", fields.map((field) => HINTS[field][1]).join(" ")),
  );
}
