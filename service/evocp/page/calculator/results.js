// Laying out the answer for one Pokémon: its verdicts first, and the details further down.

import { candidatesCard } from "./candidates.js";
import { legend } from "./chart.js";
import { comparisonCards } from "./comparison.js";
import { cutoffsCard } from "./cutoffs.js";
import { announce, byId, el, fill } from "../dom.js";
import { evolutionCards, stayingCard } from "./evolutions.js";
import { modelInfo } from "../models.js";
import { narrowingHints } from "./narrowing.js";
import { verdictTable } from "./verdict-table.js";
import { fieldWords, listing, nameOf, planOf, statusesOf } from "../words.js";

const PLAIN_TITLE = document.title;

function titleOf({ name, species, pokemon, replies, statuses }) {
  if (!species) return name;
  if (!replies.some(({ result }) => result)) return species.name;
  const figure = "cp" in pokemon ? `CP\u00a0${pokemon.cp}` : `level\u00a0${pokemon.level}`;
  const named = Object.fromEntries(statuses.map((status) => [status, true]));
  return `${[...statusesOf({ ...pokemon, ...named }), species.name].join(" ")}, ${figure}`;
}

const finalRemark = ({ name, note, evolutions }) =>
  note ?? (evolutions.length ? "" : `${name} does not evolve.`);

function whyNoPrediction({ species, problem }) {
  if (problem?.field === "species") return "Choose a species for a prediction.";
  if (problem?.field) return "Correct the marked field for a prediction.";
  if (problem) return "There is no prediction for now.";
  return `${finalRemark(species)} Add its CP, or its level, for a prediction.`.trim();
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

function verdicts({ pokemon, replies }) {
  const [{ result, evolutions, staying, refused }] = replies;
  const isFinal = !result.evolutions.length;
  const outcomes =
    isFinal || result.unevolved || result.leagues ? [...evolutions, staying] : evolutions;
  const plan = planOf(pokemon);
  const finality = isFinal && `${result.species} does not evolve.`;
  const usable = replies.flatMap(({ model }) => modelInfo(model)?.optional_fields ?? []);
  return [
    plan && el("p.plan", `Once ${plan}:`),
    [result.note ?? finality, ...unusedRemarks(replies)].map(
      (one) => one && el("p.condition", one),
    ),
    verdictTable(outcomes, refused),
    narrowingHints(pokemon, outcomes, usable, Boolean(result.leagues)),
  ];
}

function details({ replies, isComparison, candidates }) {
  const answered = replies.filter(({ result }) => result);
  if (!answered.length) return [];
  const evolutions = answered.flatMap((reply) => reply.evolutions);
  const hasFormula = answered.some(({ model }) => modelInfo(model)?.data === "rules");
  return [
    hasFormula && candidates && candidatesCard(candidates),
    isComparison ? comparisonCards(replies) : evolutionCards(evolutions),
    evolutions.length > 0 && legend(evolutions.some(({ bounds }) => bounds)),
    !isComparison && stayingCard(answered[0].staying),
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
