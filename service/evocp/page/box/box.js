// Having a box predicted. The list on show stays until another is ready to replace it.

import { predictFile } from "../api.js";
import { showList, startList } from "./list.js";
import { rowsIn } from "./sections.js";
import { boxSummary } from "./summary.js";
import { announce, byId, el, fill, withAttributes } from "../dom.js";
import { leagueSwitch, loadLeagues, usualLeague } from "../leagues.js";
import { chosenModel, levelCap } from "../models.js";
import { numberOf } from "../numbers.js";
import { Problem, asProblem, fileMessage } from "../problems.js";
import { Task } from "../task.js";
import { planOf } from "../words.js";

const FAULTS_OF_THE_FILE = ["invalid_file", "too_large"];

const plan = byId("plan");
const { purify, power_up_to: level } = plan.elements;
const predicting = new Task(byId("box-task"));
const downloading = new Task(byId("download-task"));
let shown = null; // The service's shortlist, with the file, query and choices that gave it.
let wanted = null; // The file on its way, or else the one on show.
let league, askedChoices;

const choices = () => [chosenModel(), levelCap(), purify.checked, level.value, league?.key].join();

function chooseLeague(chosen) {
  league = chosen;
  refreshBox();
}

function unreadable() {
  throw new Problem({ code: "invalid_file", detail: "It could not be read. Choose it again." });
}

/** A search string can find several Pokémon, of which only one may fit. */
function countLookalikes(lines) {
  const judged = lines.filter(({ outcome }) => outcome);
  for (const alike of Map.groupBy(judged, ({ search }) => search).values()) {
    const lookalikes = rowsIn(alike);
    for (const line of alike) line.lookalikes = lookalikes;
  }
}

async function fetchBox(given, signal) {
  await loadLeagues(signal);
  if (!league) fill(byId("box-leagues"), leagueSwitch((league = usualLeague()), chooseLeague));
  askedChoices = choices();
  const query = {
    model: chosenModel(),
    level_cap: levelCap(),
    purify: purify.checked,
    power_up_to: level.value.trim() && numberOf(level),
  };
  // A folder, or a file that has since changed, would otherwise pass for a network failure.
  await given.slice(0, 1).arrayBuffer().catch(unreadable);
  const shortlist = await predictFile(given, { ...query, shortlist: league.key }, signal);
  if (!shortlist.summary.rows)
    throw new Problem({ code: "invalid_file", detail: "It lists no Pokémon." });
  countLookalikes(shortlist.lines);
  // A copy, since a browser cannot read a file again once it has changed on disk.
  const copy = async () => new File([await given.arrayBuffer().catch(unreadable)], given.name);
  const file = given === shown?.file ? given : await copy();
  return { ...shortlist, file, query, league, choices: askedChoices };
}

function show(box) {
  byId("box-welcome").hidden = true;
  byId("box-title").textContent = box.file.name;
  fill(byId("box-summary"), boxSummary(box));
  showList(box, { keepsPlace: box.file === shown?.file });
  announce(`${box.file.name}: ${byId("box-summary").querySelector("li").textContent}`);
  [shown, wanted] = [box, box.file];
}

function report(problem, file) {
  if (problem.field === "power_up_to")
    return predicting.fail(`Power all up to: ${problem.message}`);
  wanted = shown?.file ?? file;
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
  // Verdicts must not stand beside choices that they do not reflect.
  byId("box").hidden = !shown || shown.choices !== askedChoices;
  byId("box").setAttribute("aria-busy", false);
}

/** Predict the file again, if there is one and the choices have changed. */
export function refreshBox() {
  if (wanted && choices() !== askedChoices) openBox(wanted);
}

async function download() {
  const { file, query } = shown;
  try {
    const fetchCsv = (signal) => predictFile(file, query, signal);
    const href = URL.createObjectURL(await downloading.run(fetchCsv, "Preparing the download…"));
    const ranking = query.level_cap && `ranked to level ${query.level_cap}`;
    const applied = ["evolved", planOf(query), ranking].filter(Boolean).join(" ");
    const name = `${file.name.replace(/\.\w+$/, "")}-${applied.replaceAll(" ", "-")}.csv`;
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
