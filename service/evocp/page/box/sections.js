// A box's sections, each a list that grows on request, since all at once would stall a phone.

import { boxLine, unlistedLine } from "./line.js";
import { button, el, withAttributes } from "../dom.js";
import { count, nameOf } from "../words.js";

const PAGE = 25;

const headings = ({ name, cap }) => ({
  fits: [
    `Candidates for ${name} League`,
    "Under the cap, grouped by what they end as. The best rank is first.",
  ],
  maybe: ["Might fit", "The cap is within their range. The likeliest is first."],
  weak: ["Fit, but stay weak", `Even fully powered up, these end well below ${cap}.`],
  unknown: ["No verdict without IVs", "What these would be without evolving depends on their IVs."],
  over: ["Over the cap", `The closest to ${cap} is first.`],
  errors: ["Rows with an error", "These have no verdict."],
  history: ["No longer owned", "Your app's earlier scans of Pokémon that have since changed."],
});

function growingList({ key, total, items, isLengthened }, drawItem, noun, onResize) {
  const left = total - items.length;
  const more = () => onResize(key, items.length + PAGE, items.length);
  return [
    withAttributes(el("ul", items.map(drawItem)), { "data-list": key }),
    el(
      "div.resize",
      left > 0 && button("button.button.plain", more, `Show more ${noun} (${count(left)} left)`),
      isLengthened && button("button.button.plain", () => onResize(key, null, 0), "Show fewer"),
    ),
  ];
}

function group(list, { league, onResize }) {
  const name = nameOf(list.items[0].outcome);
  const lines = growingList(list, (line) => boxLine(line, league), `for ${name}`, onResize);
  return el("li.card.group", el("h4", name), lines);
}

export function boxSections(sections, context) {
  return sections.map(({ kind, rows, list, isGrouped }) => {
    const [title, explanation] = headings(context.league)[kind];
    const [drawItem, noun] = isGrouped
      ? [(one) => group(one, context), "species"]
      : [unlistedLine, "rows"];
    return el(
      `section.box-section.${kind}-section`,
      el("h3", title, " ", el("span.tag", `${count(rows)} Pokémon`)),
      el("p.quiet", explanation),
      growingList(list, drawItem, noun, context.onResize),
    );
  });
}
