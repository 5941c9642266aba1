// Turns what is typed as a condition's value into what the API takes, and back. `operand` is from the catalogue.

import { invalid } from "../../lib/api.js";
import { asText, parseJson } from "../../lib/json.js";
import { readNumber } from "../../lib/numbers.js";

/** Text to be read as JSON. A decimal stays text, so that 2.10 is not 2.1. The service compares it with numbers too. */
const JSON_LITERAL = /^(true|false|null|0|-?[1-9]\d*|["[{].*)$/s;

function number(text, mark, field, example) {
  const ways = readNumber(text, mark);
  if (ways.length > 1) {
    const [whole, fraction] = ways;
    throw invalid(field, `“${text}” could be ${whole} or ${Number(fraction)}. Write ${whole}, or ${fraction}0.`);
  }
  if (!ways.length) {
    throw invalid(field, `Write a number in digits, such as ${example.replace(".", mark || ".")}.`);
  }
  return parseJson(ways[0]);
}

function json(text) {
  try {
    return JSON_LITERAL.test(text) ? parseJson(text) : text;
  } catch {
    return text;
  }
}

/** `mark` is the condition's decimal mark, if it has one. A Refusal names `field`. */
export function parseOperand(text, operand, mark, field) {
  switch (operand) {
    case "number":
      return number(text, mark, field, "299.50");
    case "amount": {
      const amount = number(text.replace(/%\s*$/, ""), mark, field, "2.50 or 5%");
      return /%\s*$/.test(text) ? `${asText(amount)}%` : amount;
    }
    case "boolean":
      return text === "true";
    case "json":
      return json(text);
    default:
      return text;
  }
}

/** The text that `parseOperand` reads as this value. */
export function operandText(value, operand, mark) {
  if (typeof value === "string" && operand === "json") return json(value) === value ? value : JSON.stringify(value);
  const text = asText(value);
  if (operand !== "number" && operand !== "amount") return text;
  if (mark) return text.replace(".", mark);
  // A further 0 shows that the point is not a thousands separator.
  return text.replace(/\.\d{3}(?!\d)/, "$&0");
}
