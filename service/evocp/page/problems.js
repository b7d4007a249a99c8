// What went wrong, in a player's words.

import { capitalized, fieldWords } from "./words.js";

/** A failure fit to show. `code` and `field` are the service's, where it gave them. */
export class Problem extends Error {
  constructor({ code, detail, field }) {
    super(detail);
    this.code = code;
    this.field = field;
  }
}

/** For `catch`: anything but a Problem is a fault in the page, and is thrown on. */
export function asProblem(error) {
  if (error instanceof Problem) return error;
  throw error;
}

/** The service calls fields by their names in a request, which the page does not show. */
export function serviceProblem({ code, detail, field }) {
  const plain = detail.replace(/^(cp|hp|purify)\b|\b(iv_floor|power_up_to)\b/g, fieldWords);
  return new Problem({ code, field, detail: plain === detail ? detail : capitalized(plain) });
}

export const unreachable = () =>
  new Problem({ detail: "The server cannot be reached. Check your connection." });

function busy(retryAfter) {
  const seconds = Number(retryAfter); // It may be a date instead.
  const wait = seconds > 1 ? `${seconds} seconds` : "a moment";
  return new Problem({ detail: `The server is busy. Try again in ${wait}.` });
}

/** The problem in a reply that is not OK. It may be a proxy's, with no problem document. */
export async function refusal(response) {
  const { status, headers } = response;
  if (headers.has("Retry-After")) return busy(headers.get("Retry-After"));
  if (status === 413)
    return new Problem({ code: "too_large", detail: "That is too much at once." });
  const stated = await response.json().catch(() => null);
  if (stated?.code && stated.detail) return serviceProblem(stated);
  return new Problem({ detail: `The server could not answer just now (error ${status}).` });
}

function fileFault({ code, field }) {
  if (code === "too_large") return "is too large for this server. Export fewer Pokémon at a time.";
  return field === "encoding" && "is not a CSV file or a workbook. Save it as CSV, .xlsx or .ods.";
}

export function fileMessage({ name }, problem) {
  const fault = fileFault(problem);
  return fault ? `${name} ${fault}` : `${name}: ${problem.message}`;
}
