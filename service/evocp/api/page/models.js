// The choice of model.

import { listModels } from "./api.js";
import { byId, fill } from "./dom.js";

const select = byId("model");
const compare = byId("compare");
let catalog = { default: "", models: [] };

export const chosenModel = () => select.value;
export const isComparing = () => compare.checked;

/** The listing of `name` or `name:version`, if there is one. */
export function modelInfo(reference) {
  return catalog.models.find(({ name }) => name === reference.split(":")[0]);
}

/** The models to ask, the chosen one first. */
export function askedModels() {
  const others = isComparing() ? catalog.models.map(({ name }) => name) : [];
  return [...new Set([chosenModel(), ...others])];
}

/** `[name, text]` for the link, which leaves the server's default unsaid. */
export function modelEntries() {
  const model = chosenModel() === catalog.default ? "" : chosenModel();
  return Object.entries({ model, compare: isComparing() ? "1" : "" }).filter(([, text]) => text);
}

export function describeChoice() {
  const info = modelInfo(chosenModel());
  const notes = {
    rules: "The game's own rules: the most accurate.",
    simulated: "Learned from simulated evolutions.",
    observed: `Learned from observed evolutions. Game: ${info?.game}.`,
  };
  byId("model-note").textContent = notes[info?.data] ?? "";
}

export async function loadModels(query) {
  // Without the list, the server's default model still answers.
  catalog = await listModels().catch(() => catalog);
  const wanted = query.get("model") || catalog.default;
  const names = new Set([...catalog.models.map(({ name }) => name), catalog.default, wanted]);
  fill(select, [...names].map((name) => new Option(name || "default", name)));
  select.value = wanted;
  compare.checked = query.get("compare") === "1";
}
