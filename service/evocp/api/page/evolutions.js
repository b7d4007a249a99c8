// A card for each evolution: one model's answer, or every model's side by side.

import { capLabels, closeAxis, closeUp, track, wholeAxis } from "./chart.js";
import { el, heading } from "./dom.js";
import { LEAGUES, span, verdict } from "./leagues.js";

const STAGES = { later: "Later stage", mega: "Temporary" };

/** A model's data may not say what a species became. */
export const nameOf = (evolution) => evolution.species ?? "Its evolution";

function title(name, species) {
  const target = species.evolutions.find((one) => one.species === name);
  const tags = [STAGES[target?.stage], target?.requires && `If ${target.requires}`];
  return el("div.title", el("h3", name), tags.map((tag) => tag && el("span.tag", tag)));
}

function ranges({ low, high, bounds }) {
  if (bounds && bounds.min === bounds.max) return el("p.ranges", el("span", "Exact"));
  return el(
    "p.ranges",
    el("span", "90% likely ", el("b", span(low, high))),
    bounds && el("span", "Possible ", el("b", span(bounds.min, bounds.max))),
  );
}

function verdicts(evolution) {
  const item = (league) => {
    const { kind, text } = verdict(evolution, league);
    return el(`li.verdict.${kind}`, el("span", league.name), " ", el("b", text));
  };
  return el("ul.verdicts", LEAGUES.map(item));
}

export function evolutionCards(evolutions, species) {
  const axis = wholeAxis(evolutions);
  return evolutions.map((evolution) =>
    el(
      "article.card.evolution",
      el(
        "div.figures",
        title(nameOf(evolution), species),
        el("p.cp", el("span", "CP "), el("b", evolution.cp)),
        ranges(evolution),
      ),
      el("div.drawing", capLabels(axis), track(evolution, axis), closeUp(evolution), verdicts(evolution)),
    ),
  );
}

function comparisonTable(rows) {
  const axis = closeAxis(rows);
  const columns = ["Model", "CP", "90% likely"].map((text) => heading("col", text));
  const line = (row) =>
    el(
      "tr",
      heading("row", row.model),
      el("td", el("b", row.cp)),
      el("td", span(row.low, row.high)),
      el("td", track(row, axis)),
    );
  const drawings = heading("col", el("span.unseen", "Range"), capLabels(axis));
  return el("table", el("thead", el("tr", columns, drawings)), el("tbody", rows.map(line)));
}

export function comparisonCards(replies, species) {
  const rows = replies.flatMap(({ model, evolutions = [] }) =>
    evolutions.map((evolution) => ({ ...evolution, model })),
  );
  return [...new Set(rows.map(nameOf))].map((name) => {
    const own = rows.filter((row) => nameOf(row) === name);
    const exact = own.find((row) => row.fits);
    return el(
      "article.card.comparison",
      title(name, species),
      comparisonTable(own),
      exact && [el("p.quiet", `According to ${exact.model}:`), verdicts(exact)],
    );
  });
}
