// What purifying would do to the shadows on show. It is asked for after they are drawn.

import { predictFile } from "../api.js";
import { el, fill } from "../dom.js";
import { cpFigures, verdictChip } from "../outcome-parts.js";
import { evolutionsOf, stayingOf } from "../outcomes.js";
import { asProblem, serviceProblem } from "../problems.js";

const LABEL = "If purified first: ";

const lineOfSlot = new WeakMap();
const answersOfBox = new WeakMap(); // By row number, the promise of its result.

/** All that was read from a row, by column. */
function cellsOf({ pokemon, level_range: levels, partial_ivs: partialIvs }) {
  const { ivs = partialIvs ?? {}, level = levels?.join("-"), ...fields } = pokemon;
  const ivCells = Object.entries(ivs).map(([stat, iv]) => [`${stat}_iv`, iv]);
  return { ...fields, level, ...Object.fromEntries(ivCells) };
}

/** The rows go as a file, since a batch takes neither a range of levels nor only some IVs. */
async function predictPurified(rows, model) {
  const records = rows.map(cellsOf);
  const columns = [...new Set(records.flatMap(Object.keys))];
  const quoted = (cell = "") => `"${String(cell).replaceAll('"', '""')}"`;
  const lines = records.map((record) => columns.map((column) => quoted(record[column])));
  const file = [columns, ...lines].map((cells) => cells.join(",")).join("\n");
  const reply = await predictFile(file, { model, purify: true }, "application/json");
  return JSON.parse(await reply.text()).results;
}

/** The place in a shadow's line that `showPurified` fills, or null. */
export function purifiedSlot(line) {
  const { shadow, purify } = line.row.pokemon;
  if (!shadow || purify) return null;
  const slot = el("p.purified");
  lineOfSlot.set(slot, line);
  return slot;
}

function describe(result, { row, outcome }, league) {
  if (result.error) return serviceProblem(result.error).message;
  // The row's own note counts: a costume that evocp does not know is not sent again.
  const after = outcome.isStaying
    ? stayingOf(result, result.pokemon)
    : evolutionsOf({ ...result, note: row.note }).find(({ species }) => species === outcome.species);
  if (!after) return `it cannot become ${outcome.species}.`;
  return [after.cp && ["CP ", cpFigures(after), " "], verdictChip(after, league)];
}

/** Ask for all the rows that have no answer yet at once. */
function askFor(rows, answers, model) {
  const fresh = [
    ...new Map(rows.filter(({ row }) => !answers.has(row)).map((one) => [one.row, one])).values(),
  ];
  if (!fresh.length) return;
  const batch = predictPurified(fresh, model);
  fresh.forEach(({ row }, at) =>
    answers.set(
      row,
      batch.then((results) => results[at]),
    ),
  );
  // The next drawing asks again.
  batch.catch(() => fresh.forEach(({ row }) => answers.delete(row)));
}

export function showPurified(holder, box, league) {
  if (!answersOfBox.has(box)) answersOfBox.set(box, new Map());
  const answers = answersOfBox.get(box);
  const slots = [...holder.querySelectorAll(".purified")];
  askFor(
    slots.map((slot) => lineOfSlot.get(slot).row),
    answers,
    box.query.model,
  );
  for (const slot of slots) {
    const line = lineOfSlot.get(slot);
    fill(slot, LABEL, "…");
    answers.get(line.row.row).then(
      (result) => fill(slot, LABEL, describe(result, line, league)),
      (error) => fill(slot, LABEL, asProblem(error).message),
    );
  }
}
