// Numbers and the service's names, as players read them.

const FIELD_WORDS = {
  cp: "CP",
  hp: "HP",
  ivs: "the IVs",
  iv_floor: "the lowest IV",
  best_buddy: "the best buddy boost",
  purify: "purifying",
  power_up_to: "the power-up level",
};

export const fieldWords = (field) => FIELD_WORDS[field] ?? field;

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const count = (number) => number.toLocaleString("en");

export const listing = (items) => new Intl.ListFormat("en-GB").format(items);

export const span = (low, high) => (low === high ? `${low}` : `${low}–${high}`);

/** Rounding must not turn a chance into a certainty. */
export function percent(chance) {
  if (chance > 0 && chance < 0.01) return "<1%";
  if (chance < 1 && chance > 0.99) return ">99%";
  return `${Math.round(chance * 100)}%`;
}

/** A model's data may not say what a species became. */
export const nameOf = (outcome) => outcome.species ?? "Its evolution";

const STATUSES = {
  shadow: "Shadow",
  purified: "Purified",
  lucky: "Lucky",
  traded: "Traded",
  best_buddy: "Best buddy",
};

export const statusesOf = (pokemon) =>
  Object.keys(STATUSES)
    .filter((field) => pokemon[field])
    .map((field) => STATUSES[field]);

/** What will be done besides evolving, such as "purified and powered up to level 30". */
export function planOf({ purify, power_up_to: level }) {
  return listing([purify && "purified", level && `powered up to level ${level}`].filter(Boolean));
}
