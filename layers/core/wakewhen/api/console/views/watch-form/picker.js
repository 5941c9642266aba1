// Choosing what to wait for without writing CSS: from suggestions, by typing a value, or by clicking in the page.

import { field, input, searchBox } from "../../components/controls.js";
import { openDialog, showWhenDone } from "../../components/dialogs.js";
import { problemIn } from "../../components/report.js";
import { call, invalid } from "../../lib/api.js";
import { button, callout, count, el, fill, remark } from "../../lib/dom.js";
import { asText } from "../../lib/json.js";
import { pageView } from "./page-view.js";

const BY_HAND = { id: "change", type: "content_changed" };

function presentValue({ condition, value, url }) {
  if (condition.type === "new_items" && !url) return count(value, "item");
  if (condition.field === "inStock") return value ? "In stock" : "Out of stock";
  return asText(value);
}

function suggestionButton(suggestion, choose) {
  const { description, condition } = suggestion;
  // Drop a second sentence, which is advice for users of the API.
  const title = description.replace(/\. [^."]*$/, "");
  const place = [condition.selector, condition.path].filter(Boolean).join(" ");
  const content = [el("b", presentValue(suggestion)), el("span", title), place && el("code", place)];
  return el(
    "li",
    button(content, () => choose(suggestion), "suggestion"),
  );
}

/**
 * `readSource(isAsked)` gives the source as a preview request, or null while the form lacks it. `choose` is given a
 * suggestion: `{condition, url}`. `showRefusal` returns whether it could show a refusal beside a field.
 */
export function conditionPicker({ readSource, choose, showRefusal, signal }) {
  const results = el("div.stack", { "aria-live": "polite" });
  const text = input(null, { type: "search", maxlength: 200, placeholder: "129.00" });
  const pickButton = button("Click it in the page", pickInPage);
  const finder = el(
    "div.stack",
    field(
      "Or type a value that you see there",
      searchBox(text, "Find it", () => look(true)),
    ),
  );
  const byHand = button("Write a condition", () => choose({ condition: BY_HAND }));
  const node = el(
    "section.picker",
    { "aria-label": "What can be watched", tabindex: -1 },
    el("h3", "What should it wait for?"),
    results,
    finder,
    el("div.buttons", pickButton, byHand),
  );
  /** The AbortController of the search for suggestions, and the source that it was for, as JSON. */
  let looking, lookedAt;

  const preview = (body, aborted) =>
    call("POST", "v1/preview", { body, signal: AbortSignal.any([signal, aborted]) }).catch((error) => {
      throw error.field && showRefusal(error) ? invalid(undefined, "Fix the field that is marked.") : error;
    });

  function drawSuggestions(report, find) {
    if (!report.ok) return callout("bad", problemIn(report));
    const { suggestions = [], warnings } = report;
    return [
      warnings.map(({ code, message }) => remark("warn", code, message)),
      el(
        "ul.suggestions",
        suggestions.map((each) => suggestionButton(each, choose)),
      ),
      find && !suggestions.length && callout("warn", `“${find}” was not found. Try a shorter part of it.`),
    ];
  }

  /** Drop the suggestions, and any search for them that is under way. */
  function reset() {
    looking?.abort();
    lookedAt = null;
    fill(
      results,
      button("See what can be watched", () => look(true), "primary"),
    );
  }

  function look(isAsked = false) {
    const source = readSource(isAsked);
    if (!source || (!isAsked && lookedAt === JSON.stringify(source))) return;
    reset();
    [looking, lookedAt] = [new AbortController(), JSON.stringify(source)];
    const find = text.value.trim() || undefined;
    showWhenDone(results, "Reading it…", preview({ ...source, find }, looking.signal), (report) =>
      drawSuggestions(report, find),
    );
  }

  async function pickInPage() {
    const source = readSource(true);
    if (!source) return;
    const loading = new AbortController();
    let selector;
    await openDialog("Click what you want to watch", (close) => {
      const view = el("div.stack");
      const picked = (found) => {
        selector = found;
        close();
      };
      showWhenDone(view, "Reading the page…", preview({ ...source, view: true }, loading.signal), (report) =>
        report.outline
          ? pageView(report.outline, picked)
          : callout("warn", problemIn(report) ?? "This is not a web page. Type a value that you see in it."),
      );
      return el("div.stack", view, el("div.buttons", button("Cancel", close)));
    });
    loading.abort();
    if (selector) choose({ condition: { id: "text", type: "selector_text", selector, op: "changed" } });
  }

  /** Offer only what works for this source, and drop suggestions that were for another address. */
  function adapt(source) {
    pickButton.hidden = source !== "page";
    finder.hidden = results.hidden = source === "channel";
    if (lookedAt && lookedAt !== JSON.stringify(readSource(false))) {
      text.value = "";
      reset();
    }
  }

  reset();
  return { node, look, adapt };
}
