// Browsing a shortlist: its filter, and how far each list is open. These outlast a new result.

import { searchSpecies } from "../api.js";
import { boxSections } from "./sections.js";
import { announce, byId, el, fill } from "../dom.js";
import { plainDigits } from "../numbers.js";
import { clickFinished } from "../pointer.js";
import { asProblem } from "../problems.js";
import { Task } from "../task.js";
import { statusesOf } from "../words.js";

const DEBOUNCE_MS = 150;
const NO_FILTER = { text: "", matches: [], cp: "" };

const form = byId("filter");
const holder = byId("box-sections");
const searching = new Task(byId("filter-task"));
const lengths = new Map();
let box, debounce;
let filter = NO_FILTER;

/** `matches` has the service's species for `text`, which may also be a nickname or a status. */
function wantedBy({ text, matches, cp, status, onlyEvolving }) {
  const byName = new Map(
    matches.flatMap((match) => [
      [match.name, match],
      [match.dex, match],
    ]),
  );
  function isNamed({ pokemon, species, outcome, dex = [], nickname }) {
    // A row with an error has no settled form, only the species that it may be.
    const match = [species, outcome?.species, ...dex].map((key) => byName.get(key)).find(Boolean);
    if (match && (match.statuses ?? []).every((stated) => pokemon[stated])) return true;
    const own = [pokemon.species, nickname ?? "", ...statusesOf(pokemon)];
    return own.some((name) => name.toLowerCase().includes(text.toLowerCase()));
  }
  return (line) =>
    (!cp || String(line.pokemon.cp) === cp) &&
    (!status || line.pokemon[status]) &&
    (!onlyEvolving || line.evolves) &&
    (!text || isNamed(line));
}

function nothingFound() {
  const { text, matches, cp, status, onlyEvolving } = filter;
  if (text && !matches.length && !cp) return `No species or nickname matches “${text}”.`;
  const sought = [status, matches[0]?.name ?? (text || "Pokémon"), cp && `with CP ${cp}`];
  const purpose = onlyEvolving ? " to evolve" : "";
  return `${box.file.name} has no ${sought.filter(Boolean).join(" ")}${purpose}.`;
}

async function draw() {
  await clickFinished();
  const lines = box.lines.filter(wantedBy(filter));
  const isSearch = Boolean(filter.text || filter.cp);
  const view = { league: box.league, isSearch, lengths, onResize: resize };
  fill(holder, lines.length ? boxSections(lines, view) : el("p.notice", nothingFound()));
}

/** Show `length` items of a list, or its first few again, and move the focus to the one `at`. */
async function resize(key, length, at) {
  lengths.set(key, length);
  await draw();
  const item = holder.querySelector(`[data-list="${CSS.escape(key)}"]`)?.children[at];
  item?.querySelector("a, button")?.focus();
}

async function applyFilter() {
  const { name, cp, status, evolving } = form.elements;
  const text = name.value.normalize("NFKC").trim();
  const search = async (signal) => (text ? searchSpecies({ q: text }, signal) : []);
  const matches = await searching.run(search).catch((error) => {
    const message = `Only names as the file spells them are found. ${asProblem(error).message}`;
    searching.fail(message, applyFilter);
    return [];
  });
  filter = {
    text,
    matches,
    cp: plainDigits(cp),
    status: status.value,
    onlyEvolving: evolving.checked,
  };
  await draw();
  // On a phone, what was found would lie under the keyboard.
  if (matchMedia("(max-width: 60rem)").matches) form.scrollIntoView();
  const titles = [...holder.querySelectorAll("h3, .notice")];
  announce(titles.map((title) => title.textContent).join(". "));
}

export function showList(next, { keepsPlace }) {
  box = next;
  if (!keepsPlace) {
    form.reset();
    filter = NO_FILTER;
    lengths.clear();
    scrollTo(0, 0);
  }
  draw();
}

export function startList() {
  form.addEventListener("input", () => {
    clearTimeout(debounce);
    debounce = setTimeout(applyFilter, DEBOUNCE_MS);
  });
}
