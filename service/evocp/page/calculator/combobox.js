// Completing a species' name, after the ARIA combobox pattern.

import { completions } from "./completions.js";
import { byId, el, fill, withAttributes } from "../dom.js";

const DEBOUNCE_MS = 80;
const input = byId("species");
const list = byId("suggestions");

let matches = [];
let matchedText = "";
let active = null; // The match that Tab and Enter take, if any.
let timer, search;

export const isSuggesting = () => !list.hidden;

/** Safari ends a composition before its Enter arrives, and marks that key only by code. */
export const isImeKey = (event) => event.isComposing || event.keyCode === 229;

function cancel() {
  clearTimeout(timer);
  search?.abort();
}

function close() {
  cancel();
  list.hidden = true;
  input.setAttribute("aria-expanded", false);
  input.removeAttribute("aria-activedescendant");
}

function activate(index) {
  active = (index + matches.length) % matches.length;
  [...list.children].forEach((item, at) => item.setAttribute("aria-selected", at === active));
  input.setAttribute("aria-activedescendant", list.children[active].id);
  list.children[active].scrollIntoView({ block: "nearest" });
}

function option({ name, dex, matched }, index) {
  const label = name.includes(matched) ? [name] : [matched, " ", el("span.quiet", name)];
  const item = el("li", el("span", label), " ", el("span.quiet", `#${dex}`));
  return withAttributes(item, { id: `suggestion-${index}`, role: "option" });
}

async function suggest() {
  cancel();
  const text = input.value;
  const { signal } = (search = new AbortController());
  // Suggestions are a convenience: a failure is reported by the prediction.
  const found = text.trim() ? await completions(text.trim(), signal).catch(() => []) : [];
  if (signal.aborted) return;
  [matches, matchedText] = [found, text];
  if (!matches.length) return close();
  fill(list, matches.map(option));
  list.hidden = false;
  input.setAttribute("aria-expanded", true);
  // A guess may drop words, such as a costume's, so only the player can choose one.
  active = null;
  input.removeAttribute("aria-activedescendant");
  if (!matches[0].guess) activate(0);
}

/** `next` takes the focus once a species is chosen. `onDone` follows that, and Escape. */
export function startCombobox(next, onDone) {
  function pick(index) {
    input.value = matches[index].text;
    close();
    next.focus();
    onDone();
  }

  function dismiss() {
    close();
    onDone();
  }

  input.addEventListener("input", () => {
    cancel();
    timer = setTimeout(suggest, DEBOUNCE_MS);
  });
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    if (isImeKey(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const accepts = event.key === "Enter" || (event.key === "Tab" && !event.shiftKey);
    // A fast typist can be ahead of the list, whose first line is then another species.
    const isCurrent = isSuggesting() && matchedText === input.value;
    if (step && isSuggesting()) activate(active === null ? Math.min(step, 0) : active + step);
    else if (step) suggest();
    else if (accepts && isCurrent && active !== null) pick(active);
    else if (event.key === "Enter") next.focus();
    else if (event.key === "Escape") dismiss();
    else return;
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the list open.
  list.addEventListener("click", (event) => {
    const item = event.target.closest("li");
    if (item) pick([...list.children].indexOf(item));
  });
}
