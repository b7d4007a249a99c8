// The Pokémon's fields: reading them, filling them from a link, and showing their errors.

import { byId } from "../dom.js";
import { numberOf } from "../numbers.js";
import { Problem } from "../problems.js";

export const form = byId("pokemon");

const IVS = ["attack", "defense", "stamina"];
const SIZES = ["weight", "height"];
const MODEL_CODES = ["unknown_model", "model_unavailable"];
const controls = [...form.elements];
const control = (field) => form.elements.namedItem(field === "ivs" ? IVS[0] : field);
const isAsked = (input) => !input.closest("label")?.hidden;

function textOf(input) {
  if (input.type === "checkbox") return input.checked ? "1" : "";
  return input.value.trim();
}

const filledControls = () => controls.filter((input) => isAsked(input) && textOf(input));

/** `[name, text]` for each field that is filled in. */
export const entries = () => filledControls().map((input) => [input.name, textOf(input)]);

/** The link that fills the fields with a Pokémon as the service describes it. */
export function linkTo({ ivs, ...fields }) {
  const given = Object.entries({ ...fields, ...ivs }).filter(([name]) => control(name));
  const texts = given.map(([name, value]) => [name, value === true ? 1 : value]);
  return `?${new URLSearchParams(texts)}`;
}

export function fillForm(query) {
  for (const input of controls) {
    const text = query.get(input.name) ?? "";
    if (input.type === "checkbox") input.checked = ["1", "true"].includes(text);
    else input.value = text;
    if (input.tagName === "SELECT" && input.selectedIndex < 0) input.selectedIndex = 0;
  }
}

/** The fields as the service takes them. Whether they can occur is for the service to say. */
export function readPokemon() {
  const fields = {};
  for (const input of filledControls()) {
    if (input.type === "checkbox") fields[input.name] = true;
    else fields[input.name] = input.inputMode ? numberOf(input) : textOf(input);
  }
  const { attack, defense, stamina, ...pokemon } = fields;
  if (IVS.every((name) => name in fields)) pokemon.ivs = { attack, defense, stamina };
  return pokemon;
}

/** A reminder for a player who has left the IVs half done, or null. */
export function unfinishedIvs() {
  const given = IVS.filter((name) => textOf(control(name))).length;
  if (given % IVS.length === 0 || IVS.includes(document.activeElement?.name)) return null;
  return new Problem({ detail: "IVs count only when all three are given.", field: "ivs" });
}

export function askForSizes(required) {
  for (const name of SIZES) control(name).closest("label").hidden = !required.includes(name);
  byId("size").hidden = !SIZES.some((name) => required.includes(name));
}

/** What is folded away still counts, so it is named on the fold. */
export function nameFoldedFields() {
  const described = (input) => {
    const label = input.labels[0].textContent.trim();
    return input.type === "checkbox" ? label : `${label} ${textOf(input)}`;
  };
  const folded = filledControls().filter((input) => input.closest("details"));
  byId("folded").textContent = folded.map(described).join(", ");
}

function reveal(element) {
  element.closest("details")?.setAttribute("open", "");
}

export function focusField(field) {
  reveal(control(field));
  control(field).focus();
}

/** The element for a problem's message, or null if no field on show is at fault. */
export function slotOf({ code, field }) {
  if (MODEL_CODES.includes(code)) return byId("model-error");
  const input = field && control(field);
  return input && isAsked(input) ? byId(input.getAttribute("aria-describedby")) : null;
}

/** Put each problem beside its field, and clear the other fields. */
export function showProblems(problems) {
  const messages = new Map(problems.map((problem) => [slotOf(problem), problem.message]));
  for (const slot of [...form.querySelectorAll(".error"), byId("model-error")]) {
    const message = messages.get(slot) ?? "";
    if (slot.textContent === message) continue; // Or a screen reader would repeat it.
    slot.textContent = message;
    if (message) reveal(slot);
    for (const input of document.querySelectorAll(`[aria-describedby~="${slot.id}"]`)) {
      input.setAttribute("aria-invalid", Boolean(message));
    }
  }
}
