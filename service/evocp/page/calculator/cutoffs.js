// A species' cut-offs: the CPs before evolving up to which each evolution fits a league.

import { searchButton } from "../copy.js";
import { el, fill, heading, table } from "../dom.js";
import { leagueSwitch, usualLeague } from "../leagues.js";
import { condition } from "../outcome-parts.js";

let chosen; // It outlasts the card, which is drawn anew with each answer.

function cell(cp, search, highest) {
  if (!cp) return el("td.quiet", "None");
  // The search box cannot tell some Pokémon apart, such as Pumpkaboo's sizes.
  const isLower = !search?.endsWith(`-${cp}`);
  return el(
    "td",
    el("b", cp >= highest ? "Any CP" : `Up to ${cp}`),
    search && [" ", searchButton(search)],
    isLower &&
      el("small", "A search must stop lower: it cannot tell these from others that would be over."),
  );
}

function cutoffsTable({ max_cp: highest, evolutions }) {
  const row = (target) => {
    const cutoff = target.cutoffs[chosen.key];
    const needsNoSearch = cutoff.always_fits && !cutoff.maybe_search;
    return el(
      "tr",
      heading("row", target.species, " ", condition({ ...target, target })),
      cell(cutoff.always_fits, cutoff.always_search, highest),
      needsNoSearch ? el("td") : cell(cutoff.can_fit, cutoff.maybe_search, highest),
    );
  };
  const all = evolutions.some(({ provisional }) => provisional) ? "All likely fit" : "All fit";
  return table(["Becomes", all, "Some fit"], evolutions.map(row));
}

export function cutoffsCard(species) {
  const holder = el("div");
  function choose(league) {
    chosen = league;
    fill(holder, cutoffsTable(species));
  }
  choose(chosen ?? usualLeague());
  const explanation = `Which ${species.name} to keep, by CP now, if you neither purify nor power up.
    Paste a string into the game's search box to find them.`;
  return el(
    "section.card.stack.cutoffs",
    el("div", el("h3", "Cut-offs"), el("p.quiet", explanation)),
    leagueSwitch(chosen, choose),
    holder,
  );
}
