// The fields of a new monitor, and the request that they make.

import { parseJson, Refusal } from "./api.js";
import { el } from "./dom.js";
import { durationField, field, input, row, secondsOf, textarea } from "./forms.js";
import { UNITS } from "./times.js";
import { toolSearch } from "./tools.js";

const EXAMPLE = `const build = await tools.web.get({url: "https://ci.example/builds/7.json"});
console.log(build.status);
if (build.status !== "running") {
  emit({status: build.status});
  stop("finished");
}`;
const NAMES = [
  el("code", "tools.app.tool(args)"),
  " calls a tool, ",
  el("code", "emit(data)"),
  " wakes the waiters, ",
  el("code", "state"),
  " is kept between runs and ",
  el("code", "stop(reason)"),
  " ends the monitor.",
];

function firstState(text) {
  try {
    return text.trim() ? parseJson(text) : undefined;
  } catch {
    throw new Refusal({
      code: "invalid_request",
      field: "state",
      message: 'state: must be a JSON object, such as {"seen": []}.',
    });
  }
}

export function draft(floor) {
  const script = textarea("script", {
    required: true,
    "data-first": true,
    rows: 12,
    wrap: "off",
    class: "code",
    placeholder: EXAMPLE,
  });
  return {
    route: "v1/monitors",
    tool: "monitor_start",
    awaited:
      "Write a script, and its logs and what it would emit appear here. A preview stores nothing and calls no tool that writes.",
    what: [field("Script", script, NAMES), el("details", el("summary", "Find a tool"), toolSearch())],
    when: [
      field("Name", input("name", { required: true, maxlength: 80, placeholder: "build 7" })),
      row(
        durationField("Run every", "interval", Math.max(floor, UNITS.minutes), `At least ${floor} s.`),
        durationField("Give up after", "ttl", UNITS.days, "At most 7 days."),
      ),
    ],
    more: [
      field(
        "First state",
        textarea("state", { rows: 2, class: "code", placeholder: '{"seen": []}' }),
        "A JSON object.",
      ),
    ],
    request: (given) => ({
      script: given.script,
      interval: secondsOf(given, "interval"),
      ttl: secondsOf(given, "ttl"),
      state: firstState(given.state),
    }),
  };
}
