// A species' cut-offs: the CPs before evolving up to which each evolution fits a league.

import { searchButton } from "../copy.js";
import { el, fill, heading, table } from "../dom.js";
import { leagueSwitch, usualLeague } from "../leagues.js";
import { condition } from "../outcome-parts.js";

let chosen; // It outlasts the card, which is drawn anew with each answer.

function cell(cp, search, highest) {
  if (!search) return el("td.quiet", "None");
  return el("td", el("b", cp === highest ? "Any CP" : `Up to ${cp}`), " ", searchButton(search));
}

function cutoffsTable({ max_cp: highest, evolutions }) {
  const row = (target) => {
    const cutoff = target.cutoffs[chosen.key];
    return el(
      "tr",
      heading("row", target.species, " ", condition(target, target)),
      cell(cutoff.always_fits, cutoff.always_search, highest),
      cell(cutoff.can_fit, cutoff.maybe_search, highest),
    );
  };
  return table(["Becomes", "All fit", "Some fit"], evolutions.map(row));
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
    leagueSwitch(chosen, ({ cap }) => cap, choose),
    holder,
  );
}
