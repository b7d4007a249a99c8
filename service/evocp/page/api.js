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

const described = new Map();

export async function describeSpecies(name, signal) {
  if (!described.has(name)) {
    // Slashes, and dots alone, would lead to another route. The service ignores punctuation.
    const segment = name.replaceAll("/", " ").replace(/^\.+$/, "$& ");
    const path = `v1/species/${encodeURIComponent(segment)}`;
    described.set(name, await request(path, {}, { signal }));
  }
  return described.get(name);
}

const modelsWithoutRanks = new Set();

/** Ask for every stage, and for ranks and costs unless the model has refused them. */
async function predict(route, query, options, read) {
  const leagues = !modelsWithoutRanks.has(query.model);
  try {
    const whole = { ...query, stages: "all", leagues };
    return await request(`v1/predict/${route}`, whole, { method: "POST", ...options }, read);
  } catch (problem) {
    if (!leagues || problem.field !== "leagues") throw problem;
    modelsWithoutRanks.add(query.model);
    return predict(route, query, options, read);
  }
}

/** A result for each of `pokemon`. */
export async function predictBatch(model, pokemon, signal) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify({ pokemon });
  return (await predict("batch", { model }, { headers, body, signal })).results;
}

/** The result's bytes. No charset is named, so that the service works out the file's own. */
export function predictFile(body, query, mediaType, signal) {
  const headers = { "Content-Type": "application/octet-stream", Accept: mediaType };
  return predict("csv", query, { headers, body, signal }, (response) => response.blob());
}
