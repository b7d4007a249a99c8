// The choice of model, and of the level up to which it ranks.

import { listModels } from "./api.js";
import { byId, fill } from "./dom.js";

const ALGORITHMS = {
  formula: "the game's rules",
  linear: "a straight line",
  tree: "a decision tree",
  svr: "support vectors",
  gam: "smooth curves",
};

const select = byId("model");
const compare = byId("compare");
const cap = byId("level-cap");
let catalog = { default: "", models: [] };
let loading = null;

export const chosenModel = () => select.value;
export const levelCap = () => cap.value;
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
  const state = { model, compare: isComparing() && "1", level_cap: levelCap() };
  return Object.entries(state).filter(([, text]) => text);
}

function describeChoice() {
  const info = modelInfo(chosenModel());
  const caveat = "It gives no certainty, rank or cost: choose formula before you spend candy.";
  const notes = {
    rules: "The one to decide by. The others are estimates by machine learning, for comparison.",
    simulated: `An estimate, learned from simulated evolutions. ${caveat}`,
    observed: `An estimate, learned from evolutions observed in ${info?.game}. ${caveat}`,
  };
  byId("model-note").textContent = notes[info?.data] ?? "";
  cap.parentElement.hidden = Boolean(info) && info.data !== "rules";
}

function option(name) {
  const kind = ALGORITHMS[modelInfo(name)?.algorithm];
  return new Option(kind ? `${name}: ${kind}` : name || "default", name);
}

function offer(wanted) {
  const names = new Set([...catalog.models.map(({ name }) => name), catalog.default, wanted]);
  fill(select, [...names].map(option));
  select.value = wanted;
  describeChoice();
}

/** Until the list has come, the server's default model answers. A failed load can be repeated. */
export function loadModels(onLoad) {
  loading ??= listModels().then(
    (listed) => {
      catalog = listed;
      offer(chosenModel() || catalog.default);
      onLoad();
    },
    () => (loading = null),
  );
}

export function fillModels(query) {
  offer(query.get("model") ?? catalog.default);
  compare.checked = query.get("compare") === "1";
  cap.value = query.get("level_cap") ?? "";
  if (cap.selectedIndex < 0) cap.value = "";
}

select.addEventListener("change", describeChoice);
