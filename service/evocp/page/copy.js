// Buttons that copy a text.

import { announce, button, el, withAttributes } from "./dom.js";

const CONFIRMATION_MS = 2000;

function copyBySelecting(text) {
  const focused = document.activeElement;
  const field = withAttributes(el("input.unseen"), { value: text, readonly: "" });
  focused.after(field);
  field.focus({ preventScroll: true });
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  focused.focus({ preventScroll: true });
  return isCopied;
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Browsers offer `navigator.clipboard` only over HTTPS, which a home server seldom has.
    return copyBySelecting(text);
  }
}

/** Copy `text`, and say so for a while in `label`, an element that otherwise reads `resting`. */
export async function copyAndConfirm(text, label, resting) {
  if (!(await copy(text))) return prompt("Copy this:", text);
  label.textContent = "Copied";
  announce(`Copied ${text}`);
  setTimeout(() => (label.textContent = resting), CONFIRMATION_MS);
}

/** A string for the game's search box. */
export function searchButton(search) {
  const label = el("span", "Copy");
  const onClick = () => copyAndConfirm(search, label, "Copy");
  return button("button.search", onClick, el("code", search), " ", label);
}
