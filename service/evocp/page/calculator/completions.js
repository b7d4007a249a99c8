// What a half-typed name can be completed to, without losing a status such as "Shadow".

import { describeSpecies, searchSpecies } from "../api.js";
import { capitalized } from "../words.js";

const LIMIT = 8;
const SEVERAL_WORDS = /\p{L}\P{L}+\p{L}/u;

const fullName = ({ name, statuses = [] }) => [...statuses.map(capitalized), name].join(" ");

/** The service's matches, each with the `text` to put in the field. */
export async function completions(typed, signal) {
  const [matches, meant] = await Promise.all([
    searchSpecies({ q: typed, limit: LIMIT }, signal),
    // A whole name stays as it was typed: its other words may be a status in any language.
    SEVERAL_WORDS.test(typed) ? describeSpecies(typed, signal).catch(() => null) : null,
  ]);
  const isMeant = ({ name }) => name === meant?.name;
  return matches
    .sort((a, b) => isMeant(b) - isMeant(a))
    .map((match) => ({ ...match, text: isMeant(match) ? typed : fullName(match) }));
}
