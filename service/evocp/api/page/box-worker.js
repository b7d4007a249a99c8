// Sorting a box's result into leagues, in a worker so that a large box does not freeze the page.

import { records } from "./csv.js";
import { LEAGUES, verdict } from "./leagues.js";

const RESULT_COLUMNS = 12;
// The result repeats the player's own columns, of which these label a row. Best first.
const NAMES = ["species", "pokemon", "pokemonname", "espece", "name", "nom"];
const FORMS = ["form", "forme"];
const CPS = ["cp", "pc", "wp", "combatpower"];

const isWord = (cell) => /\p{L}/u.test(cell);

function labeller(header) {
  const keys = header.map((cell) => cell.normalize("NFD").toLowerCase().replace(/[^a-z]/g, ""));
  const [names, forms, cps] = [NAMES, FORMS, CPS].map((headings) =>
    headings.map((heading) => keys.indexOf(heading)).filter((at) => at >= 0),
  );
  return (cells) => {
    // Some apps keep a number under "Pokemon" or "Form".
    const given = names.map((at) => cells[at]);
    const name = given.find(isWord) ?? given[0] ?? "";
    const form = forms.map((at) => cells[at]).find((cell) => isWord(cell) && cell !== "Normal");
    return { name: form ? `${name} (${form})` : name, cpNow: cells[cps[0]] ?? "" };
  };
}

function readLine(cells) {
  const [row, model, species, cp, low, high, min, max, little, great, ultra, error] = cells;
  const line = { row: +row, model, species, error };
  if (cp) Object.assign(line, { cp: +cp, low: +low, high: +high });
  if (min) {
    line.bounds = { min: +min, max: +max };
    line.fits = { little: +little, great: +great, ultra: +ultra };
  }
  return line;
}

function sortLeague(league, lines) {
  const of = (kind) => lines.filter((line) => verdict(line, league).kind === kind);
  const chance = (line) => line.fits?.[league.key] ?? 0;
  return {
    ...league,
    fits: of("fits").sort((a, b) => b.cp - a.cp),
    maybe: of("maybe").sort((a, b) => chance(b) - chance(a) || a.cp - b.cp),
  };
}

function digest(text) {
  const table = records(text);
  const label = labeller(table.next().value.slice(0, -RESULT_COLUMNS));
  const lines = Array.from(table, (cells) => ({
    ...label(cells),
    ...readLine(cells.slice(-RESULT_COLUMNS)),
  }));
  const predicted = lines.filter((line) => line.cp);
  return {
    model: lines[0]?.model,
    rows: lines.at(-1)?.row ?? 0,
    predicted: new Set(predicted.map(({ row }) => row)).size,
    isCertain: predicted.every((line) => line.fits),
    errors: lines.filter((line) => line.error),
    leagues: LEAGUES.map((league) => sortLeague(league, predicted)),
  };
}

// Decoding a blob as text drops its byte order mark.
addEventListener("message", ({ data }) => postMessage(digest(new FileReaderSync().readAsText(data))));
