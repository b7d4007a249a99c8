// The Pokémon's fields: reading them, filling them from a link, and showing their errors.

import { Problem } from "./api.js";
import { byId } from "./dom.js";

export const form = byId("pokemon");

const IVS = ["attack", "defense", "stamina"];
const SIZES = ["weight", "height"];
const controls = [...form.elements];
const control = (name) => form.elements.namedItem(name);
const isAsked = (input) => !input.closest("label")?.hidden;

function textOf(input) {
  if (input.type === "checkbox") return input.checked ? "1" : "";
  return input.value.trim();
}

/** `[name, text]` for each field that is filled in. */
export function entries() {
  return controls
    .filter((input) => isAsked(input) && textOf(input))
    .map((input) => [input.name, textOf(input)]);
}

export function fillForm(query) {
  for (const input of controls) {
    const text = query.get(input.name) ?? "";
    if (input.type === "checkbox") input.checked = ["1", "true"].includes(text);
    else input.value = text;
    if (input.tagName === "SELECT" && input.selectedIndex < 0) input.selectedIndex = 0;
    if (textOf(input)) reveal(input);
  }
}

/** Takes "2,500", "20,5" and full-width digits, as players' keyboards write them. */
function numberOf(input) {
  const text = input.value.normalize("NFKC").trim();
  const isDecimal = input.inputMode === "decimal";
  const plain = isDecimal ? text.replace(",", ".") : text.replace(/[,.' ](?=\d{3}$)/, "");
  if ((isDecimal ? /^(\d{1,8}\.?|\d{0,8}\.\d+)$/ : /^\d{1,8}$/).test(plain)) return Number(plain);
  let detail = isDecimal ? "Type a number, such as 20.5." : "Type a whole number, in digits.";
  if (/^\d+$/.test(plain)) detail = "That number is too large.";
  throw new Problem({ detail, field: IVS.includes(input.name) ? "ivs" : input.name });
}

/** The fields as the service takes them. Whether they can occur is for the service to say. */
export function readPokemon() {
  const fields = {};
  for (const [name, text] of entries()) {
    const input = control(name);
    if (input.type === "checkbox") fields[name] = true;
    else fields[name] = input.inputMode ? numberOf(input) : text;
  }
  const { attack, defense, stamina, ...pokemon } = fields;
  if (IVS.every((name) => name in fields)) pokemon.ivs = { attack, defense, stamina };
  return pokemon;
}

/** A reminder for a player who has left the IVs half done, or null. */
export function unfinishedIvs() {
  const given = IVS.filter((name) => textOf(control(name))).length;
  if (given % IVS.length === 0 || byId("ivs").contains(document.activeElement)) return null;
  return new Problem({ detail: "IVs count only when all three are given.", field: "ivs" });
}

export function askForSizes(required) {
  for (const name of SIZES) control(name).closest("label").hidden = !required.includes(name);
  byId("size").hidden = !SIZES.some((name) => required.includes(name));
}

function reveal(input) {
  input.closest("details")?.setAttribute("open", "");
}

export function focusField(field) {
  const input = control(field === "ivs" ? IVS[0] : field);
  reveal(input);
  input.focus();
}

function slotOf({ code, field }) {
  if (["unknown_model", "model_unavailable"].includes(code)) return "model-error";
  const slot = byId(`${field}-error`);
  return slot && !slot.parentElement.hidden ? slot.id : "general-error";
}

/** Put each problem beside its field, and clear the other fields. */
export function showProblems(problems) {
  const messages = new Map(problems.map((problem) => [slotOf(problem), problem.message]));
  for (const slot of document.querySelectorAll(".error[id]:not(#file-error)")) {
    const message = messages.get(slot.id) ?? "";
    if (slot.textContent === message) continue; // Or a screen reader would repeat it.
    slot.textContent = message;
    if (message) reveal(slot);
    for (const input of document.querySelectorAll(`[aria-describedby~="${slot.id}"]`)) {
      input.setAttribute("aria-invalid", Boolean(message));
    }
  }
}
