// Starting the page, and keeping its state in the URL so that any result can be shared.

import { predictBox, startBox } from "./box.js";
import { calculate, startCalculator } from "./calculator.js";
import { byId } from "./dom.js";
import { entries, fillForm } from "./form.js";
import { describeChoice, loadModels, modelEntries } from "./models.js";
import { startSharing } from "./share.js";

const VIEWS = ["one", "box"];
let view;

function currentLink() {
  const state = [...entries(), ...modelEntries(), ...(view === "box" ? [["view", view]] : [])];
  const url = new URL(location.href);
  url.search = new URLSearchParams(state);
  return url.href;
}

function remember() {
  if (currentLink() !== location.href) history.replaceState(null, "", currentLink());
}

function showView(name) {
  view = name;
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
  for (const one of VIEWS) byId(`view-${one}`).setAttribute("aria-pressed", one === view);
}

function switchView(name) {
  showView(name);
  remember();
}

const query = new URLSearchParams(location.search);
fillForm(query);
showView(query.get("view") === "box" ? "box" : "one");
byId("welcome").hidden = query.has("species"); // A shared result should not open on the examples.
await loadModels(query);

startCalculator(remember);
startBox(() => switchView("box"));
startSharing(currentLink);
for (const name of VIEWS) byId(`view-${name}`).addEventListener("click", () => switchView(name));
byId("compare").addEventListener("change", calculate);
byId("model").addEventListener("change", () => {
  describeChoice();
  calculate();
  predictBox();
});
describeChoice();
calculate();
