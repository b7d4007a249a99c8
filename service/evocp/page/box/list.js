// Browsing a box: its league, its filter and how far each list is open. These outlast a new result.

import { searchSpecies } from "../api.js";
import { showPurified } from "./purifying.js";
import { boxSections } from "./sections.js";
import { announce, byId, el, fill } from "../dom.js";
import { leagueSwitch, usualLeague } from "../leagues.js";
import { clickFinished } from "../pointer.js";
import { asProblem } from "../problems.js";
import { Task } from "../task.js";
import { count } from "../words.js";

const DEBOUNCE_MS = 150;
const NO_FILTER = { text: "", species: [], cp: "" };

const form = byId("filter");
const holder = byId("box-sections");
const searching = new Task(byId("filter-task"));
const lengths = new Map();
let box, league, debounce;
let filter = NO_FILTER;

function nothingFound() {
  const { text, species, cp } = filter;
  if (text && !species.length && !cp) return `No species or nickname matches “${text}”.`;
  const sought = species[0]?.name ?? (text || "Pokémon");
  return `${box.file.name} has no ${sought}${cp && ` with CP ${cp}`}.`;
}

async function draw() {
  const sections = await box.index.sections({ league, filter, lengths });
  await clickFinished();
  const context = { league, onResize: resize };
  fill(holder, sections.length ? boxSections(sections, context) : el("p.notice", nothingFound()));
  if (box.overview.isExact) showPurified(holder, box, league);
}

/** Show `length` items of a list, or its first few again, and move the focus to the one `at`. */
async function resize(key, length, at) {
  if (length) lengths.set(key, length);
  else lengths.delete(key);
  await draw();
  const item = holder.querySelector(`[data-list="${CSS.escape(key)}"]`)?.children[at];
  item?.querySelector("a, button")?.focus();
}

async function applyFilter() {
  clearTimeout(debounce);
  const [text, cp] = ["name", "cp"].map((name) =>
    form.elements[name].value.normalize("NFKC").trim(),
  );
  const search = async (signal) => (text ? searchSpecies({ q: text }, signal) : []);
  const matches = await searching.run(search).catch((error) => {
    searching.fail(
      `Only names as the file spells them are found. ${asProblem(error).message}`,
      applyFilter,
    );
    return [];
  });
  filter = { text, cp, species: matches };
  await draw();
  announce(
    [...holder.querySelectorAll("h3, .notice")].map((title) => title.textContent).join(". "),
  );
}

export function showList(next, { keepsPlace }) {
  box = next;
  league ??= usualLeague();
  if (!keepsPlace) {
    form.reset();
    filter = NO_FILTER;
    lengths.clear();
  }
  const caption = ({ key }) => `${count(box.overview.candidates[key])} Pokémon`;
  const choose = (chosen) => {
    league = chosen;
    draw();
  };
  fill(byId("box-leagues"), leagueSwitch(league, caption, choose));
  draw();
}

export function startList() {
  form.addEventListener("input", () => {
    clearTimeout(debounce);
    debounce = setTimeout(applyFilter, DEBOUNCE_MS);
  });
}
