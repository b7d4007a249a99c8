// The button that copies a result's link.

import { byId } from "./dom.js";

const CONFIRMATION_MS = 2000;

/** Browsers offer `navigator.clipboard` only over HTTPS, which a home server seldom has. */
async function copy(text) {
  const field = byId("share-text");
  try {
    await navigator.clipboard.writeText(text);
    field.hidden = true;
  } catch {
    field.hidden = false;
    field.value = text;
    field.focus();
    field.select();
    field.hidden = document.execCommand("copy"); // Failing that, it stays for copying by hand.
  }
  return field.hidden;
}

export function startSharing(currentLink) {
  const share = byId("share");
  const label = share.textContent;
  let timer;
  share.addEventListener("click", async () => {
    if (!(await copy(currentLink()))) return;
    share.focus();
    share.textContent = "Copied";
    clearTimeout(timer);
    timer = setTimeout(() => (share.textContent = label), CONFIRMATION_MS);
  });
}
