// The preview beside the form: one check of what is in it, stored nowhere.

import { checkReport } from "../../components/report.js";
import { call, Refusal } from "../../lib/api.js";
import { button, callout, el, fill } from "../../lib/dom.js";
import { progress } from "../../lib/times.js";

const REUSED_MS = 60_000;
const PLACEHOLDER =
  "What the conditions read, or what the script logs and would emit, appears here. A preview stores nothing and calls no tool that writes.";

/**
 * `readRequest(isAsked)` gives the body to preview, or null while the form lacks something. `describe(condition)` puts
 * a condition in words. `showRefusal` returns whether it could show a refusal beside a field.
 */
export function previewPanel({ readRequest, describe, showRefusal }) {
  const result = el("div", { "aria-live": "polite" });
  const node = el(
    "section.card.preview",
    { "aria-label": "Preview" },
    el(
      "div.spread",
      el("h2", "Preview"),
      button("Preview now", () => run(true), "small"),
    ),
    result,
  );
  /** The latest preview: its body as JSON, its time, and a promise of its report (undefined if it was refused). */
  let latest;

  function reset() {
    latest = null;
    fill(result, el("p.muted", PLACEHOLDER));
  }

  async function fetchReport(body, isLatest) {
    fill(result, progress("Checking…"));
    try {
      const report = await call("POST", "v1/preview", { body });
      report.conditions?.forEach((each, index) => (each.description = describe(body.conditions[index])));
      if (isLatest()) fill(result, checkReport(report, true));
      return report;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!isLatest()) return;
      fill(
        result,
        callout("warn", showRefusal(error) ? "Fix the field that is marked, to see a preview." : error.message),
      );
    }
  }

  /** Preview the form and resolve to the report, if any. A recent report is reused, unless the user asked again. */
  function run(isAsked = false) {
    const body = readRequest(isAsked);
    if (!body) return reset();
    if (isAsked || latest?.json !== JSON.stringify(body) || Date.now() - latest.time > REUSED_MS) {
      const preview = (latest = { json: JSON.stringify(body), time: Date.now() });
      preview.report = fetchReport(body, () => latest === preview);
    }
    return latest.report;
  }

  /** Drop the result if the form has changed since. */
  function adapt() {
    if (latest && latest.json !== JSON.stringify(readRequest(false))) reset();
  }

  reset();
  return { node, run, adapt };
}
