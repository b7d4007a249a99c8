// Laying out the answer for one Pokémon: its verdicts first, and the details further down.

import { legend } from "./chart.js";
import { comparisonCards } from "./comparison.js";
import { cutoffsCard } from "./cutoffs.js";
import { announce, byId, el, fill } from "../dom.js";
import { evolutionCards, stayingCard } from "./evolutions.js";
import { modelInfo } from "../models.js";
import { narrowingCard } from "./narrowing.js";
import { stayingOf } from "../outcomes.js";
import { verdictTable } from "./verdict-table.js";
import { fieldWords, listing, nameOf, planOf } from "../words.js";

const PLAIN_TITLE = document.title;

function titleOf({ name, species, pokemon, replies }) {
  if (!species) return name;
  if (!replies.some(({ result }) => result)) return species.name;
  const figure = "cp" in pokemon ? `CP\u00a0${pokemon.cp}` : `level\u00a0${pokemon.level}`;
  return `${species.name}, ${figure}`;
}

const finalRemark = ({ name, note, evolutions }) =>
  note ?? (evolutions.length ? "" : `${name} does not evolve.`);

function whyNoPrediction({ species, problem }) {
  if (problem?.field === "species") return "Choose a species for a prediction.";
  if (problem?.field) return "Correct the marked field for a prediction.";
  if (problem) return "There is no prediction for now.";
  const request = species.evolutions.length
    ? "Add its CP, or its level and IVs, for a prediction."
    : "";
  return `${finalRemark(species)} ${request}`.trim();
}

/** A sentence for each set of fields that some models left unused. */
function unusedRemarks(replies) {
  const models = {};
  for (const { model, result } of replies) {
    // The page asks for leagues by itself, so the player need not hear that they went unused.
    const unused = result?.unused?.filter((field) => field !== "leagues") ?? [];
    if (unused.length) (models[listing(unused.map(fieldWords))] ??= []).push(model || "The model");
  }
  return Object.entries(models).map(
    ([fields, names]) => `${listing(names)} did not use ${fields}.`,
  );
}

function verdicts({ species, pokemon, replies }) {
  const [{ result, evolutions, refused }] = replies;
  const staying = stayingOf(result, pokemon);
  const outcomes =
    staying.leagues || !result.evolutions.length ? [...evolutions, staying] : evolutions;
  const isFinal = !result.evolutions.length && !result.note;
  const plan = planOf(pokemon);
  const remarks = [
    isFinal && `${result.species} does not evolve.`,
    result.note,
    ...unusedRemarks(replies),
  ];
  return [
    plan && el("p.plan", `Once ${plan}:`),
    remarks.map((remark) => remark && el("p.condition", remark)),
    verdictTable(outcomes, refused, species),
  ];
}

function details({ species, pokemon, replies, isComparison }) {
  const answered = replies.filter(({ result }) => result);
  if (!answered.length) return [];
  const evolutions = answered.flatMap((reply) => reply.evolutions);
  const [{ result }] = answered;
  const usable = answered.flatMap(({ model }) => modelInfo(model)?.optional_fields ?? []);
  return [
    isComparison ? comparisonCards(replies, species) : evolutionCards(evolutions, species),
    evolutions.length > 0 && legend(evolutions.some(({ bounds }) => bounds)),
    !isComparison && stayingCard(stayingOf(result, pokemon)),
    narrowingCard(pokemon, evolutions, usable, Boolean(result.leagues)),
  ];
}

export function drawAnswer(answer) {
  const { name, species, replies } = answer;
  const evolutions = replies[0]?.evolutions;
  byId("welcome").hidden = Boolean(name);
  byId("answer").hidden = !name;
  byId("answer-title").textContent = titleOf(answer);
  document.title = species ? `${titleOf(answer)} · evocp` : PLAIN_TITLE;
  fill(
    byId("verdicts"),
    name && (evolutions ? verdicts(answer) : el("p.quiet", whyNoPrediction(answer))),
  );
  fill(byId("results"), details(answer), species?.evolutions.length > 0 && cutoffsCard(species));

  const spoken = evolutions?.map((one) => `${nameOf(one)} CP ${one.cp}`).join(", ");
  announce(spoken || byId("verdicts").textContent);
}
