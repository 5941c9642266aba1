// The ways to begin, which the home view shows until there is a watch.

import { BASE } from "../lib/api.js";
import { copyable, el } from "../lib/dom.js";

const INSTALL_PLUGIN = "claude plugin marketplace add ./\nclaude plugin install wakewhen@wakewhen";

const way = (title, text, next) => el("section.card", el("h3", title), el("p", text), next);

export function welcome() {
  return el(
    "div.welcome",
    { "data-key": "welcome" },
    el(
      "div",
      el("h2", "Nothing is being watched"),
      el(
        "p.lead",
        "A watch is checked on a timer, and wakes whoever is waiting only when something happened. There are three ways to start one.",
      ),
    ),
    way(
      "Watch a page",
      "Paste an address, see what can be watched on it, and choose: the price, the stock, a list, a feed or any text.",
      el("a.button.primary", { href: "#/new/page" }, "Watch a page"),
    ),
    way(
      "Write a monitor",
      "A few lines of JavaScript that read your tools and emit an event when it matters: a new issue, a finished build.",
      el("a.button", { href: "#/new/script" }, "Write a monitor"),
    ),
    way(
      "Let an agent do it",
      "Install the plugin from your clone of wakewhen, then ask Claude Code to tell you when something changes. Its watches appear here.",
      [
        copyable("For Claude Code", INSTALL_PLUGIN),
        el(
          "p.hint",
          ["If this service is on another machine, first run ", el("code", `wakewhen login ${BASE.slice(0, -1)}`)],
          [". Any other MCP client can connect to ", el("code", `${BASE}mcp`), "."],
        ),
      ],
    ),
  );
}
