// Laying out the answer for one Pokémon.

import { legend } from "./chart.js";
import { cutoffsCard } from "./cutoffs.js";
import { announce, byId, el, fill } from "./dom.js";
import { comparisonCards, evolutionCards, nameOf } from "./evolutions.js";
import { modelInfo } from "./models.js";
import { narrowingCard } from "./narrowing.js";

const PLAIN_TITLE = document.title;

function remark({ species, replies, problem }, evolutions) {
  if (evolutions.length) return "";
  if (!species.evolutions.length) return `${species.name} does not evolve.`;
  if (problem && !problem.field) return "There is no prediction for now.";
  if (problem) return "Correct the marked field for a prediction.";
  if (!replies.length) return "Add its CP for a prediction.";
  return `No evolution is open to this ${species.name}.`;
}

function failures(replies) {
  const failed = replies.filter(({ problem }) => problem);
  const item = ({ model, problem }) => el("li", el("b", model), ` has no answer. ${problem.message}`);
  return failed.length > 0 && el("ul.notice.failures", failed.map(item));
}

function predictions({ species, pokemon, replies, isComparison }, evolutions) {
  const answered = replies.filter((reply) => reply.evolutions);
  const usable = answered.flatMap(({ model }) => modelInfo(model)?.optional_fields ?? []);
  return [
    isComparison && failures(replies),
    ...(isComparison ? comparisonCards(replies, species) : evolutionCards(evolutions, species)),
    legend(evolutions.some(({ bounds }) => bounds)),
    narrowingCard(pokemon, evolutions, usable),
  ];
}

export function drawAnswer(answer) {
  const { species, pokemon, replies } = answer;
  byId("welcome").hidden = Boolean(species);
  byId("answer").hidden = !species;
  if (!species) {
    document.title = PLAIN_TITLE;
    return fill(byId("results"));
  }

  const evolutions = replies.flatMap((reply) => reply.evolutions ?? []);
  const title = evolutions.length ? `${species.name}, CP\u00a0${pokemon.cp}` : species.name;
  const note = remark(answer, evolutions);
  document.title = `${title} · evocp`;
  byId("answer-title").textContent = title;
  fill(
    byId("results"),
    note ? el("p.notice", note) : predictions(answer, evolutions),
    species.evolutions.length > 0 && cutoffsCard(species),
  );
  const spoken = (replies[0]?.evolutions ?? []).map((one) => `${nameOf(one)} CP ${one.cp}`);
  announce(note || spoken.join(", "));
}
