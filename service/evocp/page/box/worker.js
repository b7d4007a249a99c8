// Holding a box's result off the main thread, and handing over only what is on show.

import { filtered, rowsIn, sortIntoSections, countCandidates } from "./sorting.js";
import { evolutionsOf, stayingOf } from "../outcomes.js";

const FIRST_GROUPS = 6;
const FIRST_LINES = { all: 1, filtered: 3, unlisted: 10 };

let lines; // {row, outcome} for everything that an owned Pokémon can be.
let unlisted; // By section, the rows that have no verdict.
let latest = null; // {key, sections}, so that showing more sorts nothing again.

/** A search string can find several Pokémon, of which only one may fit. */
function countLookalikes(rows) {
  const counts = new Map();
  for (const { search } of rows) counts.set(search, (counts.get(search) ?? 0) + 1);
  for (const row of rows) row.lookalikes = counts.get(row.search);
}

function load({ reply, leagues }) {
  const { model, results, summary } = JSON.parse(new FileReaderSync().readAsText(reply));
  const owned = results.filter(({ history }) => !history);
  const answered = owned.filter(({ error }) => !error);
  unlisted = {
    errors: owned.filter(({ error }) => error),
    history: results.filter(({ history }) => history),
  };
  countLookalikes(answered);
  lines = answered.flatMap((row) =>
    [...evolutionsOf(row), stayingOf(row, row.pokemon)].map((outcome) => ({ row, outcome })),
  );
  return {
    model,
    summary,
    owned: owned.length,
    evolving: answered.filter(({ evolutions }) => evolutions.length).length,
    errors: unlisted.errors.length,
    history: unlisted.history.length,
    isExact: lines.some(({ outcome }) => outcome.fits || outcome.leagues),
    candidates: Object.fromEntries(
      leagues.map((league) => [league.key, countCandidates(lines, league)]),
    ),
  };
}

/** `lengths` has, by key, how many items to give of each list that the player has lengthened. */
function sections({ league, filter, lengths }) {
  const key = JSON.stringify([league, filter]);
  if (key !== latest?.key)
    latest = { key, sections: sortIntoSections(filtered(lines, filter), league) };

  function page(listKey, items, first, present = (item) => item) {
    const shown = items.slice(0, lengths.get(listKey) ?? first);
    return {
      key: listKey,
      total: items.length,
      items: shown.map(present),
      isLengthened: shown.length > first,
    };
  }
  const firstLines = filter.text || filter.cp ? FIRST_LINES.filtered : FIRST_LINES.all;
  const listed = latest.sections.map(({ kind, groups }) => {
    const sectionKey = `${league.key}/${kind}`;
    const present = (group) => page(`${sectionKey}/${group[0].outcome.species}`, group, firstLines);
    const list = page(sectionKey, groups, FIRST_GROUPS, present);
    return { kind, rows: rowsIn(groups.flat()), list, isGrouped: true };
  });
  const others = Object.entries(unlisted).map(([kind, rows]) => {
    const found = filtered(
      rows.map((row) => ({ row })),
      filter,
    );
    return { kind, rows: found.length, list: page(kind, found, FIRST_LINES.unlisted) };
  });
  return [...listed, ...others].filter(({ rows }) => rows);
}

addEventListener("message", ({ data: { request, argument } }) => {
  postMessage({ load, sections }[request](argument));
});
