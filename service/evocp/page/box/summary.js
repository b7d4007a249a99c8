// What was made of a box file: its counts, and how it was read.

import { el } from "../dom.js";
import { count, listing, planOf } from "../words.js";

function counts({ owned, evolving, errors, history }) {
  const item = (number, text) => el("li", el("b", count(number)), " ", text);
  return el(
    "ul.counts",
    item(owned, "Pokémon"),
    item(evolving, "can evolve"),
    item(owned - evolving - errors, "cannot"),
    errors > 0 && item(errors, "with an error"),
    history > 0 && item(history, "no longer owned"),
  );
}

export function boxSummary({ query, overview }) {
  const { model, summary } = overview;
  const plan = planOf({ power_up_to: query.power_up_to });
  const notes = [
    query.purify && "Shadows are purified first.",
    plan && `Each is ${plan}.`,
    ...summary.notes,
  ];
  return [
    counts(overview),
    el("p.notes", notes.filter(Boolean).join(" ")),
    el("p.quiet", `Answered by ${model}, from the columns ${listing(summary.columns_used)}.`),
  ];
}
