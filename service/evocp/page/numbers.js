// Reading a typed number.

import { Problem } from "./problems.js";

/** Takes "2,500", "20,5" and full-width digits, as players' keyboards write them. */
export function plainDigits({ value, inputMode }) {
  const text = value.normalize("NFKC").trim();
  return inputMode === "decimal" ? text.replace(",", ".") : text.replace(/[,.' ](?=\d{3}$)/, "");
}

export function numberOf(input) {
  const [plain, isDecimal] = [plainDigits(input), input.inputMode === "decimal"];
  if ((isDecimal ? /^(\d{1,8}\.?|\d{0,8}\.\d+)$/ : /^\d{1,8}$/).test(plain)) return Number(plain);
  let detail = isDecimal ? "Type a number, such as 20.5." : "Type a whole number, in digits.";
  if (/^\d+$/.test(plain)) detail = "That number is too large.";
  throw new Problem({ detail, field: input.name });
}
