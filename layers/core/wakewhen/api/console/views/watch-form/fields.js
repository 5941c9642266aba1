// The fields of the watch form, apart from its conditions. One form serves every source.

import {
  codeBox,
  credentialField,
  checkbox,
  durationField,
  field,
  input,
  row,
  select,
  textarea,
} from "../../components/controls.js";
import { el } from "../../lib/dom.js";
import { UNITS } from "../../lib/times.js";

export const FIRE_POLICIES = {
  once: "Once, then end",
  every_change: "On every change",
  crossing: "Each time it turns true",
  cooldown: "Repeatedly, with a cooldown",
};
const CONTENT_KINDS = { "": "Automatic", html: "HTML", json: "JSON", xml: "XML", text: "Text" };
const RENDERING = { "": "When it needs them", true: "Always", false: "Never" };
const SIGNATURES = { "": "None", github: "GitHub", standard: "Standard Webhooks" };
const SCRIPT_EXAMPLE = `const build = await tools.web.get({url: "https://ci.example/builds/7.json"});
console.log(build.status);
if (build.status !== "running") {
  emit({status: build.status});
  stop("finished");
}`;

/** Show `node` only while `test(state)` is true. `state` has the form's values, `source`, `isEdit` and `conditions`. */
const when = (test, node) => Object.assign(node, { isShown: test });
const forSources = (sources, node) => when(({ source }) => sources.includes(source), node);
const withConditions = (node) => when(({ conditions }) => conditions.length > 0, node);
const stack = (...children) => el("div.stack", children);
const code = (text) => el("code", text);
const jsonArea = (name, placeholder) => textarea(name, { rows: 2, class: "code", placeholder });

export function showFieldsFor(form, state) {
  for (const node of form.querySelectorAll("div")) if (node.isShown) node.hidden = !node.isShown(state);
}

/** What the watch looks at. It cannot be edited after the start. */
export function sourceFields(toolSearch) {
  const url = input("url", { type: "url", required: true, maxlength: 2000 });
  const scriptHint = [
    [code("tools.app.tool(args)"), " calls a tool, ", code("emit(data)"), " wakes the waiters, "],
    [code("state"), " is kept between runs and ", code("stop(reason)"), " ends the monitor."],
  ];
  const signingSecret = input("signature.secret", { type: "password", placeholder: "Leave it empty to get one" });
  return el(
    "fieldset.stack",
    forSources(["page", "graphql"], field("Address", url)),
    forSources(
      ["graphql"],
      stack(
        field("Query", codeBox("graphql.query", { required: true, rows: 5, placeholder: "{ viewer { login } }" })),
        field("Variables", jsonArea("graphql.variables", '{"number": 42}')),
      ),
    ),
    forSources(
      ["tool"],
      stack(
        field("Tool", input("tool.name", { required: true, placeholder: "tracker.list_issues" })),
        field("Arguments", jsonArea("tool.arguments", '{"label": "urgent"}')),
      ),
    ),
    forSources(
      ["channel"],
      row(
        field("Require a signature", select("signature.type", SIGNATURES)),
        when((state) => state["signature.type"] && !state.isEdit, field("Signing secret", signingSecret)),
      ),
    ),
    forSources(
      ["script"],
      stack(
        field("Script", codeBox("script", { required: true, rows: 12, placeholder: SCRIPT_EXAMPLE }), scriptHint),
        field("First state", jsonArea("state", '{"seen": []}'), "Optional. A JSON object."),
      ),
    ),
    toolSearch && forSources(["tool", "script"], el("div", el("details", el("summary", "Find a tool"), toolSearch))),
  );
}

export const sampleField = () =>
  forSources(
    ["channel"],
    field("Sample post", jsonArea("sample", '{"status": "failed"}'), "Optional. It is used only to try conditions."),
  );

export const modeField = () =>
  when(
    ({ conditions }) => conditions.length > 1,
    field("Fire when", select("mode", { "": "Any condition holds", all: "All conditions hold" })),
  );

export function timingFields() {
  const zones = el(
    "datalist",
    { id: "time-zones" },
    Intl.supportedValuesOf("timeZone").map((value) => el("option", { value })),
  );
  const zone = input("schedule.timeZone", { list: zones.id, value: Intl.DateTimeFormat().resolvedOptions().timeZone });
  const cron = input("schedule.cron", { required: true, placeholder: "30 9 * * MON-FRI" });
  const timed = stack(
    row(
      field("Check", select("timing", { interval: "At an interval", cron: "At set times (cron)" })),
      when(({ timing }) => timing === "interval", durationField("Check every", "intervalSeconds", 5 * UNITS.minutes)),
    ),
    when(
      ({ timing }) => timing === "cron",
      row(field("Cron expression", cron, "Minute, hour, day, month and weekday."), field("Time zone", zone), zones),
    ),
  );
  return [
    when(({ source }) => source !== "channel", timed),
    row(
      withConditions(field("Fire", select("firePolicy", FIRE_POLICIES))),
      when(
        ({ conditions, firePolicy }) => conditions.length > 0 && firePolicy === "cooldown",
        durationField("Cooldown", "cooldownSeconds", UNITS.hours),
      ),
      when(({ isEdit }) => !isEdit, durationField("Give up after", "ttlSeconds", 7 * UNITS.days)),
    ),
  ];
}

/** The name, the note and where events go. `destinations` are the names of the chat destinations to offer. */
export function deliveryFields(destinations) {
  const add = el("a", { href: "#/destinations" }, "Add a destination");
  return [
    field("Name", input("name", { maxlength: 80 })),
    field(
      "Note",
      textarea("note", { rows: 2, maxlength: 1000, spellcheck: "true" }),
      "Comes with every event: what to do when woken.",
    ),
    el(
      "div.field",
      { role: "group", "aria-label": "Notify" },
      el("span.label", "Notify"),
      el(
        "div.row",
        destinations.map((name) => checkbox(name, `notify.${name}`)),
      ),
      el("p.hint", add, " to be told in Slack, Discord, Teams or ntfy. This form is kept as a draft."),
    ),
    field(
      "Webhook",
      input("webhook", { type: "url", placeholder: "https://agent.example/wake" }),
      "Optional. Each event is posted to it.",
    ),
  ];
}

export const requestFields = (credentials, chosen) =>
  forSources(
    ["page", "graphql"],
    el(
      "div",
      el(
        "details.quiet-details",
        el("summary", "Request options"),
        stack(
          credentialField(
            "Credential",
            "credentialsNodeUrn",
            credentials,
            chosen,
            el("a", { href: "#/credentials" }, "Store a credential"),
          ),
          field(
            "Request headers",
            textarea("headers", { rows: 2, placeholder: "Accept-Language: de" }),
            "One per line. Secrets go in a credential.",
          ),
          forSources(["page"], field("Run the page’s scripts", select("render", RENDERING))),
        ),
      ),
    ),
  );

export function rareFields() {
  const ignore = textarea("ignore", {
    placeholder: "selector: .advert\nregex: Updated \\d+ minutes ago\npath: meta.requestId",
  });
  const report = textarea("report", { rows: 2, placeholder: "title: h1" });
  const confirm = input("confirmChecks", { type: "number", min: 1, max: 10, placeholder: "1" });
  return el(
    "details",
    el("summary", "More options"),
    stack(
      withConditions(
        stack(
          field("Ignore", ignore, "Removed before any condition reads. One per line."),
          field("Also report", report, "Values to add to each event: a name, and a selector or path. One per line."),
          row(field("Checks in a row to confirm", confirm), field("Read it as", select("contentKind", CONTENT_KINDS))),
        ),
      ),
      field("Parent run id", input("parentRunId", { maxlength: 256 })),
    ),
  );
}
