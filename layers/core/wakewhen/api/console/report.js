// A check report: what each condition read, or what a script logged and emitted, with the warnings.

import { badge, callout, count, el } from "./dom.js";
import { remark } from "./health.js";

function reading({ id, holds, unknown, value, keyedBy }) {
  const verdict = unknown ? badge("unknown", "warn") : holds ? badge("holds", "good") : badge("does not hold");
  return el(
    "li",
    el("div.spread", el("b", id), verdict),
    value !== null && el("p", el("span.muted", "Reads "), el("code", JSON.stringify(value))),
    keyedBy && el("p.muted", "Items are known by ", el("code", keyedBy)),
  );
}

export const readings = (conditions) => el("ul.readings", conditions.map(reading));

function outcome({ ok, fired, error, emitted }, isPreview) {
  if (!ok)
    return callout("bad", el("b", "The check failed. "), el("code", error.code), el("p.verbatim", error.message));
  if (emitted) return callout("accent", `It ${isPreview ? "would emit" : "emitted"} ${count(emitted, "event")}.`);
  if (fired) return callout("accent", isPreview ? "It would fire at once." : "It fired.");
  return callout(
    "quiet",
    isPreview ? "The check works. It would not fire yet." : "The check worked, and nothing fired.",
  );
}

const block = (title, lines) =>
  lines?.length > 0 && el("div", el("h3", title), el("pre", { tabindex: 0 }, lines.join("\n")));

export function checkReport(report, isPreview = false) {
  return el(
    "div.stack",
    outcome(report, isPreview),
    report.ok && report.conditions && readings(report.conditions),
    report.warnings.map(({ code, id, message }) => remark("warn", code, id && el("b", `${id}: `), message)),
    block(
      "Events",
      report.events?.map((data) => JSON.stringify(data)),
    ),
    block("Logs", report.logs),
  );
}
