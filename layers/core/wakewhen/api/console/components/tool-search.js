// Finding the tools that this key's watches and scripts may call.

import { call, path } from "../lib/api.js";
import { badge, button, codeBlock, count, el, remark } from "../lib/dom.js";
import { isAdmin } from "../lib/session.js";
import { input, searchBox } from "./controls.js";
import { ask, showWhenDone } from "./dialogs.js";

const foldedJson = (title, value) =>
  value !== undefined && el("details", el("summary", title), codeBlock(JSON.stringify(value, null, 2)));

const allow = (app, tool) =>
  ask({
    title: `Allow ${app}.${tool}?`,
    body: el("p", "Its app does not say that it only reads. Allow it only if you know that it changes nothing."),
    verb: "It only reads",
    danger: true,
    async act() {
      const { apps } = await call("GET", "v1/apps");
      const readOnlyTools = [...(apps.find((each) => each.name === app)?.readOnlyTools ?? []), tool];
      return call("PUT", path`v1/apps/${app}/read-only-tools`, { body: { readOnlyTools } });
    },
  });

/** `use(tool)` gives each tool a Use button, and `allowed` is called when an admin has allowed one. */
export function toolSearch({ use, allowed } = {}) {
  const words = input(null, {
    type: "search",
    maxlength: 200,
    "aria-label": "Words in a tool’s name or description",
    placeholder: "Leave it empty to list every tool",
  });
  const results = el("div.stack", { "aria-live": "polite" });

  const usable = (tool) =>
    el(
      "li",
      el(
        "div.spread",
        el("div", el("code", tool.call), " ", !tool.readOnly && badge("writes", "warn")),
        use &&
          el("button.small", { type: "button", "aria-label": `Use ${tool.call}`, onclick: () => use(tool) }, "Use"),
      ),
      el("p", tool.description),
      tool.resultNote && el("p.hint", tool.resultNote),
      foldedJson("Arguments", tool.inputSchema),
      foldedJson("A recent result", tool.sampleResult),
    );

  function notReadOnly({ app, tools, remedy }) {
    const onAllow = (tool) => async () => {
      if (!(await allow(app, tool))) return;
      search();
      allowed?.();
    };
    return el(
      "div.stack",
      remark("warn", app, `Not marked as read-only, so not offered: ${tools.join(", ")}. `, !isAdmin() && remedy),
      el("div.buttons", isAdmin() && tools.map((tool) => button(`Allow ${tool}`, onAllow(tool), "small"))),
    );
  }

  const search = () =>
    showWhenDone(results, "Searching…", call("GET", path`v1/tools?q=${words.value}`), (found) => [
      found.unavailable.map(({ app, message }) => remark("bad", app, message)),
      found.tools.length
        ? el("ul.readings", found.tools.map(usable))
        : el("p.muted", "No tool that you may use matches."),
      found.more > 0 && el("p.muted", `Add a word to narrow it down: ${count(found.more, "other tool")} matched.`),
      found.notReadOnly.map(notReadOnly),
    ]);

  return el("div.stack", searchBox(words, "Search", search), results);
}
