// Asking the service everything that the calculator shows.

import { describeSpecies, listCandidates, predictBatch, searchSpecies } from "../api.js";
import { form, readPokemon } from "./form.js";
import { leagues, loadLeagues } from "../leagues.js";
import { askedModels, isComparing, levelCap } from "../models.js";
import { asProblem, serviceProblem } from "../problems.js";

/** Not evolving. The service gives its CP wherever that is not simply the one that was typed. */
function itself(
  { species, unevolved, leagues: ranks, provisional },
  { cp, best_buddy: isBoosted },
) {
  const fits = Object.fromEntries(leagues.map(({ key, cap }) => [key, Number(cp <= cap)]));
  // A learned model cannot say how much lower the CP is without a boost.
  const typed = isBoosted ? { cp, low: 10, high: cp } : { cp, low: cp, high: cp, fits };
  return { species, provisional, ...(unevolved ?? typed), leagues: ranks, isStaying: true };
}

/** One model's outcomes, with the targets that must be asked for by name. */
async function fetchReply(model, species, pokemon, signal) {
  const targets = species.evolutions.filter((target) => target.by_name);
  const rows = [pokemon, ...targets.map((target) => ({ ...pokemon, evolves_to: target.species }))];
  const [result, ...named] = await predictBatch({ model, level_cap: levelCap() }, rows, signal);
  if (result.error) throw serviceProblem(result.error);

  function described(evolution) {
    const target = species.evolutions.find((one) => one.species === evolution.species) ?? {};
    const isConditional = evolution.requires || target.at_random || result.may_not_evolve;
    return { ...evolution, target, isConditional };
  }
  return {
    result,
    evolutions: [result, ...named].flatMap(({ evolutions = [] }) => evolutions.map(described)),
    staying: { ...itself(result, pokemon), target: species },
    refused: named.flatMap(({ error }, at) => (error ? [[targets[at].species, error.detail]] : [])),
  };
}

/** As much as can be had of `{species, pokemon, replies, problem, candidates, statuses}`. */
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
  if (!("cp" in pokemon || "level" in pokemon)) return answer;

  const ask = (model) =>
    fetchReply(model, species, pokemon, signal).then(
      (reply) => ({ model, ...reply }),
      (error) => ({ model, problem: asProblem(error) }),
    );
  // If either of the first two fails, the prediction does too, and says why.
  const [candidates, matches, ...replies] = await Promise.all([
    listCandidates(pokemon, signal).catch(() => null),
    searchSpecies({ q: name, limit: 1 }, signal).catch(() => []),
    ...askedModels().map(ask),
  ]);
  const statuses = matches[0]?.statuses ?? [];
  return { ...answer, replies, problem: replies[0].problem, candidates, statuses };
}
