// What was made of a box file: its counts, and how it was read.

import { el } from "../dom.js";
import { rowsIn } from "./sections.js";
import { count, listing } from "../words.js";

export function boxSummary({ model, lines, summary }) {
  const rowsWith = (wanted) => rowsIn(lines.filter(({ verdict }) => verdict === wanted));
  const [errors, history] = ["error", "history"].map(rowsWith);
  const [owned, evolving] = [summary.rows - history, rowsIn(lines.filter((one) => one.evolves))];
  const item = (number, text) => el("li", el("b", count(number)), " ", text);
  return [
    el(
      "ul.counts",
      item(owned, "Pokémon"),
      item(evolving, "can evolve"),
      item(owned - evolving - errors, "cannot"),
      errors > 0 && item(errors, "with an error"),
      history > 0 && item(history, "no longer owned"),
    ),
    el("p.notes", summary.notes.join(" ")),
    el("p.quiet", `Answered by ${model}, from the columns ${listing(summary.columns_used)}.`),
  ];
}
