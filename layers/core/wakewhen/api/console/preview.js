// The live preview beside the form: one check of what is in it, stored nowhere.

import { call, Refusal } from "./api.js";
import { button, callout, el, fill } from "./dom.js";
import { markInvalid } from "./forms.js";
import { checkReport } from "./report.js";

/** Each preview is a request to someone's site, and a key has 30 a minute. */
const TYPING_MS = 900;

/** `readRequest` gives the body to preview, or null while the form lacks something, or throws a Refusal. */
export function livePreview(readRequest, awaited, signal) {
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
  let typing, running, previewed;

  function showInstead(content) {
    running?.abort();
    previewed = node.ariaBusy = null;
    fill(result, content);
  }

  async function run(asked = false) {
    clearTimeout(typing);
    if (signal.aborted) return;
    const form = node.closest("form");
    try {
      const body = readRequest();
      if (!body && asked) form.querySelector(":invalid").reportValidity();
      if (!body) return showInstead(el("p.muted", awaited));
      if (!asked && JSON.stringify(body) === previewed) return;
      previewed = JSON.stringify(body);
      running?.abort();
      running = new AbortController();
      node.ariaBusy = "true";
      const report = await call("POST", "v1/preview", { body, signal: AbortSignal.any([signal, running.signal]) });
      node.ariaBusy = null;
      markInvalid(form);
      fill(result, checkReport(report, true));
    } catch (error) {
      if (error.name === "AbortError") return;
      if (!(error instanceof Refusal)) throw error;
      showInstead(callout("warn", error.message));
      markInvalid(form, error.field);
    }
  }

  /** An address that is still being typed is someone else's, so it is fetched only once it is pasted or left. */
  function edited(event) {
    clearTimeout(typing);
    const isHalfTyped = event.type === "input" && event.target.name === "url" && event.inputType !== "insertFromPaste";
    if (!isHalfTyped) typing = setTimeout(run, TYPING_MS);
  }

  showInstead(el("p.muted", awaited));
  return { node, edited };
}
