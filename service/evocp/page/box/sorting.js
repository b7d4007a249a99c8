// Ordering a box's lines for one league. A line is `{row, outcome}`.

import { verdict } from "../outcomes.js";

const SECTIONS = ["fits", "maybe", "weak", "unknown", "over"];
// A rank compares a species only with itself, so a perfect Caterpie must not head Great League.
const WEAK_SHARE_OF_CAP = 0.9;

function groupsBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

export const rowsIn = (lines) => new Set(lines.map(({ row }) => row)).size;

/** `species` has the service's matches for `text`, which may also be part of a nickname. */
export function filtered(lines, { text, species, cp }) {
  const [names, lowered] = [new Set(species.map(({ name }) => name)), text.toLowerCase()];
  const numbers = new Set(species.map(({ dex }) => dex));
  const isNamed = ({ row, outcome }) =>
    names.has(row.species) ||
    names.has(outcome?.species) ||
    row.dex?.some((dex) => numbers.has(dex)) || // A row with an error has no settled form.
    [row.pokemon.species, row.nickname].some((name) => name?.toLowerCase().includes(lowered));
  return lines.filter(
    (line) => (!cp || String(line.row.pokemon.cp) === cp) && (!text || isNamed(line)),
  );
}

const entryOf = ({ outcome }, { key }) => outcome.leagues?.[key];

/** The CP that a line would bring to the league, as far as is known. */
const reach = (line, league) =>
  entryOf(line, league)?.cp ?? line.outcome.unboosted_cp ?? line.outcome.cp ?? 0;

function sectionOf({ outcome }, league) {
  const { kind } = verdict(outcome, league);
  return kind === "conditional" ? "fits" : kind;
}

const isWeak = (group, league) =>
  group.some((line) => entryOf(line, league)) &&
  group.every((line) => reach(line, league) < league.cap * WEAK_SHARE_OF_CAP);

/** By section, its groups: each has the lines that end as one species. */
function groupsBySection(lines, league) {
  const sections = Object.fromEntries(SECTIONS.map((kind) => [kind, []]));
  for (const [kind, own] of groupsBy(lines, (line) => sectionOf(line, league))) {
    for (const group of groupsBy(own, ({ outcome }) => outcome.species).values()) {
      sections[isWeak(group, league) ? "weak" : kind].push(group);
    }
  }
  return sections;
}

/** By rank, then by the chance of fitting, then by nearness to the cap. */
function bestFirst(league) {
  const rank = (line) => entryOf(line, league)?.rank ?? Number.MAX_SAFE_INTEGER;
  const chance = ({ outcome }) =>
    outcome.fits?.[league.key] ?? Number(sectionOf({ outcome }, league) === "fits");
  const gap = (line) => Math.abs(league.cap - reach(line, league));
  return (a, b) => rank(a) - rank(b) || chance(b) - chance(a) || gap(a) - gap(b);
}

export const countCandidates = (lines, league) =>
  rowsIn(groupsBySection(lines, league).fits.flat());

/** `{kind, groups}` for each section. Groups, and the lines in each, come best first. */
export function sortIntoSections(lines, league) {
  const order = bestFirst(league);
  return Object.entries(groupsBySection(lines, league)).map(([kind, groups]) => ({
    kind,
    groups: groups.map((group) => group.sort(order)).sort(([a], [b]) => order(a, b)),
  }));
}
