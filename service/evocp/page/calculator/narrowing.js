// What else the player could tell the model, and where the game shows it.

import { button, el } from "../dom.js";
import { focusField } from "./form.js";
import { extent } from "../outcomes.js";

const HINTS = {
  hp: ["Add HP", "The second number under its health bar."],
  stardust: ["Add stardust", "The cost beside its Power Up button."],
  level: ["Add level", "If a scanner app has told you."],
  ivs: ["Add IVs", "The three bars under Appraise. They give its rank, its cost and an exact CP."],
};

/** `usable` names the fields that the model takes into account. Null if none would help. */
export function narrowingCard(pokemon, evolutions, usable, isRanked) {
  const isExact = evolutions.map(extent).every(([low, high]) => low === high);
  if (isExact && isRanked) return null;
  // Stardust only hints at the level, so the level is asked for after it and replaces it.
  const isMoot = { stardust: "level" in pokemon, level: !("stardust" in pokemon) };
  const fields = (isExact ? ["ivs"] : Object.keys(HINTS)).filter(
    (field) => usable.includes(field) && !(field in pokemon) && !isMoot[field],
  );
  if (!fields.length) return null;
  const item = (field) => {
    const [action, where] = HINTS[field];
    return el(
      "li",
      button("button.button", () => focusField(field), action),
      el("span.quiet", where),
    );
  };
  return el(
    "section.card.narrowing",
    el("h3", "What would tell you more"),
    el("ul", fields.map(item)),
  );
}
