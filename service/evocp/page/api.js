// The service's routes. URLs are relative, so that the page works behind a path prefix.

import { refusal, unreachable } from "./problems.js";

async function request(path, query, options, read = (response) => response.json()) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  const url = given.length ? `${path}?${new URLSearchParams(given)}` : path;
  let response;
  try {
    response = await fetch(url, options);
    if (response.ok) return await read(response);
  } catch {
    throw options.signal?.reason ?? unreachable();
  }
  throw await refusal(response);
}

export const listModels = () => request("v1/models", {}, {});

export async function listLeagues(signal) {
  return (await request("v1/leagues", {}, { signal })).leagues;
}

export async function searchSpecies(query, signal) {
  return (await request("v1/species", query, { signal })).species;
}

export function describeSpecies(name, signal) {
  // Slashes, and dots alone, would lead to another route. The service ignores punctuation.
  const segment = name.replaceAll("/", " ").replace(/^\.+$/, "$& ");
  return request(`v1/species/${encodeURIComponent(segment)}`, {}, { signal });
}

const posting = (content, signal) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(content),
  signal,
});

export const listCandidates = (pokemon, signal) =>
  request("v1/candidates", { limit: 10 }, posting(pokemon, signal));

const modelsWithoutRanks = new Set();

/** Ask for every stage, and for ranks and costs unless the model has refused them. */
async function predict(route, query, options, read) {
  const leagues = !modelsWithoutRanks.has(query.model);
  try {
    const whole = { ...query, stages: "all", leagues, level_cap: leagues && query.level_cap };
    return await request(`v1/predict/${route}`, whole, options, read);
  } catch (problem) {
    if (!leagues || problem.field !== "leagues") throw problem;
    modelsWithoutRanks.add(query.model);
    return predict(route, query, options, read);
  }
}

/** A result for each of `pokemon`. */
export async function predictBatch(query, pokemon, signal) {
  return (await predict("batch", query, posting({ pokemon }, signal))).results;
}

/** A shortlist, or else a CSV. No charset is named, so that the service works out the file's own. */
export function predictFile(body, query, signal) {
  const accepted = query.shortlist ? "application/json" : "text/csv";
  const headers = { "Content-Type": "application/octet-stream", Accept: accepted };
  const read = (response) => (query.shortlist ? response.json() : response.blob());
  return predict("csv", query, { method: "POST", headers, body, signal }, read);
}
