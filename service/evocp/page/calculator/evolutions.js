// A card for each outcome: its range against the caps, and how far it can go in each league.

import { capLabels, closeUp, track, wholeAxis } from "./chart.js";
import { el, heading, table } from "../dom.js";
import { leagues } from "../leagues.js";
import { condition, cost } from "../outcome-parts.js";
import { nameOf, span } from "../words.js";

const RANKS_EXPLAINED = `Powered up as far as each cap allows. The rank is out of 4,096, the percentage
  is of rank 1's stat product, and the cost includes any evolving and purifying.`;

export function cardTitle(evolution) {
  const tag = evolution.target.stage === "later" && el("span.tag", "Later stage");
  return el("div.title", el("h3", nameOf(evolution)), tag, condition(evolution));
}

function ranges({ low, high, bounds, unboosted_cp: unboosted, provisional }) {
  const isExact = bounds && !provisional && bounds.min === bounds.max;
  return el(
    "p.ranges",
    isExact ? el("span", "Exact") : el("span", "90% likely ", el("b", span(low, high))),
    bounds && !isExact && el("span", "Possible ", el("b", span(bounds.min, bounds.max))),
    unboosted && el("span", "Leagues count ", el("b", unboosted), ", without the boost"),
  );
}

function leagueTable({ leagues: entries = {} }) {
  const row = ({ key, name }) => {
    const { rank, percent, level, cp } = entries[key];
    const cells = [[el("b", rank), " ", el("small", `${percent}%`)], level, cp, cost(entries[key])];
    return el(
      "tr",
      heading("row", name),
      cells.map((cell) => el("td", cell)),
    );
  };
  const rows = leagues.filter(({ key }) => key in entries).map(row);
  const columns = ["League", "Rank", "Level", "CP", "Whole cost"];
  return rows.length > 0 && el("div.ranks", el("p.quiet", RANKS_EXPLAINED), table(columns, rows));
}

export function evolutionCards(evolutions) {
  const axis = wholeAxis(evolutions);
  return evolutions.map((evolution) =>
    el(
      "article.card.evolution",
      el(
        "div.figures",
        cardTitle(evolution),
        el("p.cp", el("span", "CP "), el("b", evolution.cp)),
        ranges(evolution),
      ),
      el("div.drawing", capLabels(axis), track(evolution, axis), closeUp(evolution)),
      leagueTable(evolution),
    ),
  );
}

export function stayingCard(staying) {
  const ranks = leagueTable(staying);
  return (
    ranks &&
    el("article.card", el("h3", `${staying.species}, not evolved`), condition(staying), ranks)
  );
}
