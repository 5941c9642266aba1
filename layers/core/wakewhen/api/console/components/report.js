// A check report: what each condition read, or what a script logged and emitted, with the warnings.

import { badge, callout, codeBlock, count, el, link, remark } from "../lib/dom.js";
import { WARNINGS } from "./health.js";

const ERROR_AFTER_STOP = "Error after stop(): ";
const READ_PROBLEMS = {
  no_match: "finds nothing",
  not_a_number: "finds no number",
  ambiguous_number: "finds a number that can be read in two ways",
};

export const showValue = (value) => (typeof value === "string" ? `“${value}”` : JSON.stringify(value));

function reading({ id, description, holds, unknown, value, currency, keyedBy, values, items }) {
  const verdict = unknown ? badge("unknown", "warn") : holds ? badge("holds", "good") : badge("does not hold");
  const item = ({ text, url, kept }) => el("li", link(url, text), !kept && el("span.muted", " (filtered out)"));
  return el(
    "li",
    el("div.spread", el("div", el("b", description ?? id), description && el("span.source", ` (${id})`)), verdict),
    value !== null && el("p", el("span.muted", "Reads "), el("code", showValue(value)), currency && ` ${currency}`),
    values && el("p.hint", `It reads the first of several matches: ${values.map(showValue).join(", ")}`),
    items && el("ul.items.hint", items.map(item)),
    keyedBy && el("p.hint", "Items are told apart by ", el("code", keyedBy)),
  );
}

export const readings = (conditions) => el("ul.readings", conditions.map(reading));

/** Why this check does not do what its author wants, in a sentence, or undefined if it does. */
export function problemIn({ ok, error, conditions = [], warnings, logs = [] }) {
  if (!ok) return `The check failed. ${error.message}`;
  const thrown = logs.find((line) => line.startsWith(ERROR_AFTER_STOP));
  if (thrown) return `The script throws after it calls stop(): ${thrown.slice(ERROR_AFTER_STOP.length)}`;
  const wrongPage = warnings.find(({ code }) => code === "stand_in" || code === "not_loaded");
  if (wrongPage) return WARNINGS[wrongPage.code];
  const warning = warnings.find(({ code }) => code in READ_PROBLEMS);
  if (warning) return `${warning.id ? `The condition “${warning.id}”` : "An entry"} ${READ_PROBLEMS[warning.code]}.`;
  const unknown = conditions.find((each) => each.unknown);
  return unknown && `The condition “${unknown.id}” found no value to test.`;
}

function headline(report, isPreview) {
  const { ok, error, fired, emitted, stopped } = report;
  const problem = problemIn(report);
  if (problem) return callout(ok ? "warn" : "bad", el("b.verbatim", problem), !ok && [" ", el("code", error.code)]);
  const emits = emitted > 0 && `It ${isPreview ? "would emit" : "emitted"} ${count(emitted, "event")}. `;
  const stops =
    stopped !== undefined && `It ${isPreview ? "would stop at its first run" : "stopped"}: ${showValue(stopped)}.`;
  if (emits || stops) return callout("accent", emits, stops);
  if (fired) return callout("accent", isPreview ? "It would fire at once." : "It fired.");
  return callout(
    "quiet",
    isPreview ? "The check works. It would not fire yet." : "The check worked, and nothing fired.",
  );
}

const block = (title, lines = []) => lines.length > 0 && el("div", el("h3", title), codeBlock(lines.join("\n")));
const asLines = (named = {}) => Object.entries(named).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);

export function checkReport(report, isPreview = false) {
  return el(
    "div.stack",
    headline(report, isPreview),
    report.ok && report.conditions && readings(report.conditions),
    report.rendered && el("p.hint", "The page’s scripts were run to read it."),
    report.warnings.map(({ code, id, message }) => remark("warn", code, id && el("b", `${id}: `), message)),
    block("Also reported", asLines(report.report)),
    block(
      "Events",
      report.events?.map((data) => JSON.stringify(data)),
    ),
    block("Logs", report.logs),
    block("What the tools returned", asLines(report.toolResults)),
  );
}
