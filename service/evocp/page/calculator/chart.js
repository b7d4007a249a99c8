// Ranges drawn against the leagues' caps. The same numbers are always given as text too.

import { el, withAttributes } from "../dom.js";
import { leagues } from "../leagues.js";
import { extent } from "../outcomes.js";
import { span } from "../words.js";

/** An axis that holds every cap and every one of `evolutions`. */
export function wholeAxis(evolutions) {
  const highest = Math.max(leagues.at(-1).cap, ...evolutions.map((one) => extent(one)[1]));
  return [0, highest * 1.12];
}

/** An axis just wider than `evolutions`, stretched to a cap that is close by. */
export function closeAxis(evolutions) {
  const ends = evolutions.flatMap((one) => [...extent(one), one.cp]);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const reach = Math.max(high - low, 10);
  const near = capsOn([low - reach, high + reach]).map(({ cap }) => cap);
  const [from, to] = [Math.min(low, ...near), Math.max(high, ...near)];
  const margin = Math.max((to - from) * 0.15, 2);
  return [from - margin, to + margin];
}

const capsOn = ([from, to]) => leagues.filter(({ cap }) => cap >= from && cap <= to);

function place(element, [from, to], start, end) {
  const share = (length) => `${(100 * length) / (to - from)}%`;
  element.style.left = share(start - from);
  if (end !== undefined) element.style.width = share(end - start);
  return element;
}

/** The names of the caps on `axis`, to go above its tracks. */
export function capLabels(axis) {
  const label = ({ name, cap }) => place(el("span", el("span.league", `${name} `), cap), axis, cap);
  return withAttributes(el("div.cap-labels", capsOn(axis).map(label)), { "aria-hidden": true });
}

export function track(evolution, axis) {
  const { cp, low, high, bounds } = evolution;
  const drawing = el(
    "div.track",
    bounds && place(el("span.possible"), axis, bounds.min, bounds.max),
    place(el("span.likely"), axis, low, high),
    capsOn(axis).map(({ cap }) => place(el("span.cap"), axis, cap)),
    place(el("span.point"), axis, cp),
  );
  const label = `CP ${cp}, range ${span(...extent(evolution))}`;
  return withAttributes(drawing, { role: "img", "aria-label": label });
}

/** A closer look at a range that has a cap inside it, or null. */
export function closeUp(evolution) {
  const [low, high] = extent(evolution);
  if (!leagues.some(({ cap }) => low <= cap && cap < high)) return null;
  const axis = closeAxis([evolution]);
  const ends = el(
    "div.ends",
    [low, high].map((end) => place(el("span", end), axis, end)),
  );
  const drawing = el(
    "div.close-up",
    el("b", "Close up"),
    capLabels(axis),
    track(evolution, axis),
    ends,
  );
  return withAttributes(drawing, { "aria-hidden": true });
}

export function legend(hasBounds) {
  const key = (kind, text) => el("li", el(`span.key.${kind}`), text);
  return el(
    "ul.legend",
    key("point", "Prediction"),
    key("likely", "90% likely"),
    hasBounds && key("possible", "Possible"),
    key("cap", "League cap"),
  );
}
