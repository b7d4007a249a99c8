// Asking the service everything that the calculator shows.

import { describeSpecies, predictBatch } from "../api.js";
import { form, readPokemon } from "./form.js";
import { loadLeagues } from "../leagues.js";
import { askedModels, isComparing } from "../models.js";
import { evolutionsOf } from "../outcomes.js";
import { asProblem, serviceProblem } from "../problems.js";

/** One model's `{result, evolutions, refused}`, with the targets that must be asked for by name. */
async function fetchReply(model, species, pokemon, signal) {
  const targets = species.evolutions.filter((target) => target.by_name);
  const rows = targets.map((target) => ({ ...pokemon, evolves_to: target.species }));
  const [result, ...named] = await predictBatch(model, [pokemon, ...rows], signal);
  if (result.error) throw serviceProblem(result.error);
  return {
    result,
    evolutions: [result, ...named].filter(({ error }) => !error).flatMap(evolutionsOf),
    refused: named.flatMap(({ error }, at) => (error ? [[targets[at].species, error.detail]] : [])),
  };
}

/** As much as can be had of `{species, pokemon, replies, problem}`. */
export async function fetchAnswer(signal) {
  const name = form.elements.species.value.trim();
  const answer = { name, isComparison: isComparing(), replies: [] };
  if (!name) return answer;
  try {
    [answer.species] = await Promise.all([describeSpecies(name, signal), loadLeagues(signal)]);
    answer.pokemon = readPokemon();
  } catch (error) {
    return { ...answer, problem: asProblem(error) };
  }
  const { species, pokemon } = answer;
  if (!("cp" in pokemon || ("level" in pokemon && "ivs" in pokemon))) return answer;

  const ask = (model) =>
    fetchReply(model, species, pokemon, signal).then(
      (reply) => ({ model, ...reply }),
      (error) => ({ model, problem: asProblem(error) }),
    );
  const replies = await Promise.all(askedModels().map(ask));
  return { ...answer, replies, problem: replies[0].problem };
}
