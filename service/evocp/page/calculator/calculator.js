// Answering as the player types: when to ask, and when an error may show.

import { fetchAnswer } from "./answer.js";
import { isImeKey, isSuggesting, startCombobox } from "./combobox.js";
import { byId } from "../dom.js";
import {
  askForSizes,
  entries,
  form,
  nameFoldedFields,
  showProblems,
  slotOf,
  unfinishedIvs,
} from "./form.js";
import { askedModels, modelEntries, modelInfo } from "../models.js";
import { clickFinished } from "../pointer.js";
import { drawAnswer } from "./results.js";
import { Task } from "../task.js";

const DEBOUNCE_MS = 150;
const PAUSE_MS = 1200; // So long without a key, and the input is no longer half typed.

const task = new Task(byId("answer-task"));
let isTyping = false;
let debounce, pause;
let latest = null; // {key, answer}, with no answer while it is on its way.
let drawn = null;
let onAsk;

function markStale(isStale) {
  for (const id of ["answer", "results"]) byId(id).setAttribute("aria-busy", isStale);
}

async function present() {
  await clickFinished();
  const answer = latest?.answer;
  if (!answer) return;
  const { species, problem } = answer;
  const isOfField = Boolean(problem && slotOf(problem));
  const isOfLeftName = problem?.field === "species" && document.activeElement !== byId("species");
  const isHeld = isOfField && !isOfLeftName && (isTyping || (isSuggesting() && !species));
  showProblems(isHeld ? [] : [unfinishedIvs(), problem].filter(Boolean));
  if (problem && !isOfField) task.fail(problem.message, recalculate);

  // The last answer stays, dimmed, under a half-typed number but never under another name.
  const isStale = isHeld && Boolean(species) && species.name === drawn?.species?.name;
  markStale(isStale);
  if (!isStale && drawn !== answer) drawAnswer((drawn = answer));
}

async function ask() {
  clearTimeout(debounce);
  askForSizes(askedModels().flatMap((model) => modelInfo(model)?.required_fields ?? []));
  nameFoldedFields();
  onAsk();
  const key = JSON.stringify([entries(), askedModels(), modelEntries()]);
  if (key !== latest?.key) {
    const own = (latest = { key });
    markStale(true);
    own.answer = await task.run(fetchAnswer);
  }
  await present();
}

/** Answer now, errors and all. */
export function calculate() {
  clearTimeout(pause);
  isTyping = false;
  return ask();
}

/** Ask afresh even if nothing has changed, as after a failure. */
function recalculate() {
  latest = null;
  return calculate();
}

function onInput(event) {
  if (event.target.type !== "text") return calculate();
  isTyping = true;
  clearTimeout(debounce);
  clearTimeout(pause);
  debounce = setTimeout(ask, DEBOUNCE_MS);
  if (!event.isComposing) pause = setTimeout(calculate, PAUSE_MS);
}

function onFocus({ target }) {
  // What is typed next replaces the last Pokémon's value.
  if (target.type === "text") target.select();
  present(); // Moving from one IV to the next is no error.
}

async function onKey(event) {
  if (event.key !== "Enter" || isImeKey(event) || event.target.type !== "text") return;
  // A phone's keyboard covers the answer.
  const isDone = event.target.inputMode && matchMedia("(pointer: coarse)").matches;
  if (isDone) event.target.blur();
  await recalculate();
  if (isDone && !drawn?.problem) byId("verdicts").scrollIntoView({ block: "nearest" });
}

/** `onChange` is called whenever the fields are about to be answered. */
export function startCalculator(onChange) {
  onAsk = onChange;
  startCombobox(form.elements.cp, calculate);
  form.addEventListener("input", onInput);
  form.addEventListener("focusout", calculate);
  form.addEventListener("focusin", onFocus);
  form.addEventListener("keydown", onKey);
  addEventListener("online", recalculate);
}
