// The page's state in its address. Its own links are followed in place, so that a box stays loaded.

import { byId } from "./dom.js";
import { entries, fillForm } from "./calculator/form.js";
import { fillModels, modelEntries } from "./models.js";

const scrolled = { one: 0, box: 0 }; // The place in each view.
let view = "one";

export function currentLink() {
  const state = [...entries(), ...modelEntries(), ...(view === "box" ? [["view", view]] : [])];
  const url = new URL(location.href);
  url.search = new URLSearchParams(state);
  return url.href;
}

export function remember() {
  if (currentLink() !== location.href) history.replaceState(null, "", currentLink());
}

function showView(name) {
  scrolled[view] = scrollY;
  view = name;
  for (const part of document.querySelectorAll("[data-view]"))
    part.hidden = part.dataset.view !== view;
  for (const one of Object.keys(scrolled))
    byId(`view-${one}`).setAttribute("aria-pressed", one === view);
  scrollTo(0, scrolled[view]);
  remember();
}

/** Go to a view, from which Back returns to this one. */
export function openView(name) {
  if (name !== view) history.pushState(null, "", location.href);
  showView(name);
}

function readAddress() {
  const query = new URLSearchParams(location.search);
  fillForm(query);
  showView(query.get("view") === "box" ? "box" : "one");
}

/** `onArrive` is called when a link, or the Back button, has changed the fields. */
export function startAddress(onArrive) {
  fillModels(new URLSearchParams(location.search));
  if (location.search) readAddress(); // Or else keep what was typed while the page loaded.
  for (const name of Object.keys(scrolled)) {
    byId(`view-${name}`).addEventListener("click", () => openView(name));
  }
  addEventListener("popstate", () => {
    fillModels(new URLSearchParams(location.search));
    readAddress();
    onArrive();
  });
  addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="?"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", link.href);
    readAddress();
    scrollTo(0, 0);
    byId(location.search ? "pokemon" : "species").focus();
    onArrive();
  });
}
