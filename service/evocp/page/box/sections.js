// A shortlist's sections, each a list that grows on request, since all at once would stall a phone.

import { boxLine, unlistedLine } from "./line.js";
import { button, el, withAttributes } from "../dom.js";
import { count, nameOf } from "../words.js";

const PAGE = 25;
const FIRST = { groups: 6, lines: 1, found: 3, unlisted: 10 };

const headings = ({ name, cap }) => ({
  fits: [
    `Candidates for ${name} League`,
    "Grouped by what they end as. The best rank, out of 4,096, is first. A cost includes evolving.",
  ],
  maybe: ["Might fit", "The cap is within their range. The likeliest is first."],
  weak: ["Fit, but stay weak", `Even fully powered up, these end well below ${cap}.`],
  over: ["Over the cap", `The closest to ${cap} is first.`],
  error: ["Rows with an error", "These have no verdict."],
  history: ["No longer owned", "Your app's earlier scans of Pokémon that have since changed."],
});

export const rowsIn = (lines) => new Set(lines.map(({ row }) => row)).size;

function growingList({ key, items, first, noun }, drawItem, { league, lengths, onResize }) {
  key = `${league.key}/${key}`;
  const shown = items.slice(0, lengths.get(key) ?? first);
  const left = items.length - shown.length;
  const more = () => onResize(key, shown.length + PAGE, shown.length);
  const fewer = () => onResize(key, null, 0);
  return [
    withAttributes(el("ul", shown.map(drawItem)), { "data-list": key }),
    el(
      "div.resize",
      left > 0 && button("button.button.plain", more, `Show more ${noun} (${count(left)} left)`),
      shown.length > first && button("button.button.plain", fewer, "Show fewer"),
    ),
  ];
}

function group(items, view) {
  const name = nameOf(items[0].outcome);
  const first = view.isSearch ? FIRST.found : FIRST.lines;
  const list = { key: `${items[0].verdict}/${name}`, items, first, noun: `for ${name}` };
  const lines = growingList(list, (line) => boxLine(line, view.league), view);
  return el("li.card.group", el("h4", name), lines);
}

function sectionList(key, lines, view) {
  if (!lines[0].outcome)
    return growingList(
      { key, items: lines, first: FIRST.unlisted, noun: "rows" },
      unlistedLine,
      view,
    );
  const items = [...Map.groupBy(lines, ({ outcome }) => outcome.species).values()];
  const list = { key, items, first: FIRST.groups, noun: "species" };
  return growingList(list, (one) => group(one, view), view);
}

/** The service has put `lines` in order, by verdict and then best first. */
export function boxSections(lines, view) {
  return [...Map.groupBy(lines, ({ verdict }) => verdict)].map(([verdict, own]) => {
    const [title, explanation] = headings(view.league)[verdict];
    return el(
      `section.box-section.${verdict}-section`,
      el("h3", title, " ", el("span.tag", `${count(rowsIn(own))} Pokémon`)),
      el("p.quiet", explanation),
      sectionList(verdict, own, view),
    );
  });
}
