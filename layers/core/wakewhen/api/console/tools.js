// Finding the tools that this key's scripts may call.

import { call, path } from "./api.js";
import { attempt } from "./dialogs.js";
import { badge, button, count, el, fill } from "./dom.js";
import { input } from "./forms.js";
import { remark } from "./health.js";

function tool({ call: spelling, description, readOnly, inputSchema }) {
  return el(
    "li",
    el("div.spread", el("code", spelling), !readOnly && badge("writes", "warn")),
    el("p", description),
    el("details", el("summary", "Arguments"), el("pre", { tabindex: 0 }, JSON.stringify(inputSchema, null, 2))),
  );
}

/** Not a form of its own, since it sits inside one. */
export function toolSearch() {
  const words = input(null, {
    type: "search",
    maxlength: 200,
    "aria-label": "Words in a tool’s name or description",
    placeholder: "Words, or nothing for all",
  });
  const results = el("div.stack", { "aria-live": "polite" });

  async function search() {
    const found = await attempt(call("GET", path`v1/tools?q=${words.value}`));
    if (!found) return;
    fill(
      results,
      found.unavailable.map(({ app, message }) => remark("bad", app, message)),
      found.tools.length
        ? el("ul.readings", found.tools.map(tool))
        : el("p.muted", "No tool that you may use matches."),
      found.more > 0 && el("p.muted", `Add a word to narrow it down: ${count(found.more, "other tool")} matched.`),
    );
  }

  words.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    search();
  };
  return el("div.stack", el("div.joined", words, button("Search", search)), results);
}
