// The levels and IVs that the Pokémon could have, folded away until they are asked for.

import { el, table } from "../dom.js";
import { count, percent, span } from "../words.js";

let isOpen = false; // It outlasts the card, which is drawn anew with each answer.

export function candidatesCard({ count: total, level_range: levels, candidates, provisional }) {
  const row = ({ level, ivs, chance }) => {
    const odds = provisional && chance === 1 ? "Likely" : percent(chance);
    const cells = [level, `${ivs.attack}/${ivs.defense}/${ivs.stamina}`, odds];
    return el(
      "tr",
      cells.map((cell) => el("td", cell)),
    );
  };
  const title = `Level ${span(...levels)} now. Possible IVs: ${count(total)}`;
  const card = el(
    "details.card.candidates",
    el("summary", title, provisional && " (provisional)"),
    table(["Level", "Atk/Def/Sta", "Chance"], candidates.map(row)),
    total > candidates.length && el("p.quiet", `These are the likeliest ${candidates.length}.`),
  );
  card.open = isOpen;
  card.addEventListener("toggle", () => (isOpen = card.open));
  return card;
}
