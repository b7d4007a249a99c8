// Having a box predicted. The list on show stays until another is ready to replace it.

import { predictFile } from "../api.js";
import { BoxIndex } from "./index.js";
import { showList, startList } from "./list.js";
import { boxSummary } from "./summary.js";
import { announce, byId, el, fill, withAttributes } from "../dom.js";
import { leagues, loadLeagues } from "../leagues.js";
import { chosenModel } from "../models.js";
import { numberOf } from "../numbers.js";
import { Problem, asProblem, fileMessage } from "../problems.js";
import { Task } from "../task.js";
import { count } from "../words.js";

const FAULTS_OF_THE_FILE = ["invalid_file", "too_large"];

const plan = byId("plan");
const predicting = new Task(byId("box-task"));
const downloading = new Task(byId("download-task"));
let shown = null; // {file, query, index, overview}
let wanted = null; // The file on its way, or else the one on show.

function readQuery() {
  const { purify, power_up_to: level } = plan.elements;
  return {
    model: chosenModel(),
    purify: purify.checked,
    power_up_to: level.value.trim() && numberOf(level),
  };
}

function unreadable() {
  throw new Problem({ code: "invalid_file", detail: "It could not be read. Choose it again." });
}

async function fetchBox(given, signal) {
  const query = readQuery();
  // A folder, or a file that has since changed, would otherwise pass for a network failure.
  await given.slice(0, 1).arrayBuffer().catch(unreadable);
  const [reply] = await Promise.all([
    predictFile(given, query, "application/json", signal),
    loadLeagues(signal),
  ]);
  // A copy, since a browser cannot read a file again once it has changed on disk.
  const file =
    given === shown?.file
      ? given
      : new File([await given.arrayBuffer().catch(unreadable)], given.name);

  const index = new BoxIndex();
  try {
    const overview = await index.load(reply, leagues);
    signal.throwIfAborted();
    if (!overview.summary.rows)
      throw new Problem({ code: "invalid_file", detail: "It lists no Pokémon." });
    return { file, query, index, overview };
  } catch (error) {
    index.close();
    throw error;
  }
}

function show(box) {
  const previous = shown;
  shown = box;
  byId("box-welcome").hidden = true;
  byId("box").hidden = false;
  byId("box-title").textContent = box.file.name;
  fill(byId("box-summary"), boxSummary(box));
  showList(box, { keepsPlace: box.file === previous?.file });
  previous?.index.close();
  announce(`${box.file.name}: ${count(box.overview.owned)} Pokémon`);
}

function report(problem, file) {
  const isOfThePlan = problem.field === "power_up_to";
  if (isOfThePlan) return predicting.fail(`Power all up to: ${problem.message}`);
  const isHopeless = FAULTS_OF_THE_FILE.includes(problem.code);
  predicting.fail(fileMessage(file, problem), isHopeless ? null : () => openBox(file));
}

export async function openBox(file) {
  wanted = file;
  byId("box").setAttribute("aria-busy", true);
  try {
    show(await predicting.run((signal) => fetchBox(file, signal), `Working through ${file.name}…`));
  } catch (error) {
    report(asProblem(error), file);
  }
  wanted = shown?.file ?? file;
  byId("box").setAttribute("aria-busy", false);
}

/** Predict the file again, if there is one, with the model and the plan as they now are. */
export function refreshBox() {
  if (wanted) openBox(wanted);
}

async function download() {
  const { file, query } = shown;
  try {
    const fetchCsv = (signal) => predictFile(file, query, "text/csv", signal);
    const href = URL.createObjectURL(await downloading.run(fetchCsv, "Preparing the download…"));
    const name = `${file.name.replace(/\.\w+$/, "")}-evolved.csv`;
    withAttributes(el("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    downloading.fail(asProblem(error).message, download);
  }
}

export function startBox() {
  startList();
  byId("download").addEventListener("click", download);
  plan.addEventListener("change", refreshBox);
  plan.addEventListener("submit", (event) => event.preventDefault()); // Enter is a change already.
}
