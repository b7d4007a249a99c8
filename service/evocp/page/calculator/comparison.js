// Every model's answer side by side.

import { capLabels, closeAxis, track } from "./chart.js";
import { el, heading, table } from "../dom.js";
import { cardTitle } from "./evolutions.js";
import { nameOf, span } from "../words.js";

function comparisonTable(rows) {
  const axis = closeAxis(rows);
  const line = (row) =>
    el(
      "tr",
      heading("row", row.model),
      el("td", el("b", row.cp)),
      el("td", span(row.low, row.high)),
      el("td", track(row, axis)),
    );
  const drawings = [el("span.unseen", "Range"), capLabels(axis)];
  return table(["Model", "CP", "90% likely", drawings], rows.map(line));
}

function failures(replies) {
  const failed = replies.filter(({ problem }) => problem);
  const item = ({ model, problem }) =>
    el("li", el("b", model), ` has no answer. ${problem.message}`);
  return failed.length > 0 && el("ul.notice.failures", failed.map(item));
}

export function comparisonCards(replies) {
  const rows = replies.flatMap(({ model, evolutions = [] }) =>
    evolutions.map((evolution) => ({ ...evolution, model })),
  );
  const card = (name) => {
    const own = rows.filter((row) => nameOf(row) === name);
    return el("article.card.comparison", cardTitle(own[0]), comparisonTable(own));
  };
  return [failures(replies), [...new Set(rows.map(nameOf))].map(card)];
}
