// Turns the form's values into API requests, and a watch's definition into the form's values.

import { lifetimeIn } from "../../components/actions.js";
import { durationValues, lines, secondsOf } from "../../components/controls.js";
import { invalid } from "../../lib/api.js";
import { isObject, parseJson } from "../../lib/json.js";

/** Each source, its `kind` of watch and the route that starts it. If it needs conditions, the name is optional. */
export const SOURCES = {
  page: {
    label: "Page",
    kind: "page",
    route: "v1/watches",
    needsConditions: true,
    lead: "A web page, feed, JSON API or PDF.",
    exampleUrl: "https://shop.example/lamp",
  },
  graphql: {
    label: "GraphQL",
    kind: "page",
    route: "v1/watches",
    needsConditions: true,
    lead: "The answer to a GraphQL query.",
    exampleUrl: "https://api.example/graphql",
  },
  tool: {
    label: "Tool",
    kind: "script",
    route: "v1/watches",
    needsConditions: true,
    lead: "The result of an app’s tool, with no script.",
  },
  channel: { label: "Channel", kind: "script", route: "v1/channels", lead: "Posts that another service sends to you." },
  script: {
    label: "Script",
    kind: "script",
    route: "v1/monitors",
    lead: "A monitor: JavaScript that reads your tools, and emits what matters.",
  },
};

const isBlank = (value) => value === undefined || value === "" || (Array.isArray(value) && !value.length);
const withoutBlanks = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => !isBlank(value)));
const objectOf = (entries) => (entries.length ? Object.fromEntries(entries) : undefined);
const asJson = (value) => value && JSON.stringify(value, null, 2);

/** Read lines of `name: value`. A line may also be a JSON object, which is how a warning suggests an ignore entry. */
function pairs(given, name, example) {
  return lines(given[name] ?? "").flatMap((line, index) => {
    const found = /^([^:{"]+?)\s*:\s*(.*)$/.exec(line);
    try {
      return found ? [found.slice(1)] : Object.entries(JSON.parse(line));
    } catch {
      throw invalid(name, `Write line ${index + 1} like “${example}”.`);
    }
  });
}

/** The reverse of `pairs`. */
function pairLines(entries) {
  const isPlain = ([name, value]) => /^[^:{"]+$/.test(name) && value === value.trim() && !value.includes("\n");
  return entries
    .map((pair) => (isPlain(pair) ? pair.join(": ") : JSON.stringify(Object.fromEntries([pair]))))
    .join("\n");
}

function jsonObject(given, name) {
  if (!given[name]?.trim()) return undefined;
  try {
    const value = parseJson(given[name]);
    if (isObject(value)) return value;
  } catch {
    // The same message serves for text that is not JSON.
  }
  throw invalid(name, 'Write a JSON object, with names in double quotes, such as {"label": "urgent"}.');
}

/** The fields that say what to read. They are enough for a preview that suggests conditions. */
export function sourceRequest(source, given) {
  return withoutBlanks({
    url: given.url,
    graphql:
      source === "graphql" ? { query: given["graphql.query"], variables: jsonObject(given, "graphql.variables") } : "",
    tool: source === "tool" ? { name: given["tool.name"].trim(), arguments: jsonObject(given, "tool.arguments") } : "",
    script: given.script,
    state: jsonObject(given, "state"),
    headers: objectOf(pairs(given, "headers", "Accept-Language: de")),
    credentialsNodeUrn: given.credentialsNodeUrn,
    render: given.render && given.render === "true",
  });
}

/** The fields that decide what a check reads, and whether it fires. */
function checkRequest(source, given, conditions) {
  return withoutBlanks({
    ...sourceRequest(source, given),
    conditions,
    mode: given.mode,
    contentKind: given.contentKind,
    ignore: pairs(given, "ignore", "selector: .advert").map(([kind, text]) => ({ [kind]: text })),
    report: objectOf(pairs(given, "report", "title: h1")),
    confirmChecks: Number(given.confirmChecks) || undefined,
  });
}

export function previewRequest(source, given, conditions) {
  return withoutBlanks({ name: "preview", ...checkRequest(source, given, conditions), sample: given.sample });
}

export function startRequest(source, given, conditions) {
  const { kind, route } = SOURCES[source];
  // The other routes call these fields `interval` and `ttl`.
  const suffix = route === "v1/watches" ? "Seconds" : "";
  const [interval, ttl] = [secondsOf(given, "intervalSeconds"), lifetimeIn(given, kind)];
  if (interval > ttl) {
    throw invalid(
      "intervalSeconds",
      "The watch would give up before its next check. Check more often, or give up later.",
    );
  }
  const notify = Object.keys(given).filter((name) => name.startsWith("notify.") && given[name]);
  return withoutBlanks({
    name: given.name.trim(),
    ...checkRequest(source, given, conditions),
    signature:
      given["signature.type"] && withoutBlanks({ type: given["signature.type"], secret: given["signature.secret"] }),
    [`interval${suffix}`]: interval,
    schedule:
      given["schedule.cron"] && withoutBlanks({ cron: given["schedule.cron"], timeZone: given["schedule.timeZone"] }),
    [`ttl${suffix}`]: ttl,
    firePolicy: given.firePolicy,
    cooldownSeconds: secondsOf(given, "cooldownSeconds"),
    note: given.note,
    notify: notify.map((name) => name.slice("notify.".length)),
    webhook: given.webhook && { url: given.webhook },
    parentRunId: given.parentRunId.trim(),
  });
}

/** The PATCH that turns one start request into another. A null puts a field back to its default. */
export function editRequest(before, after) {
  const changed = Object.keys({ ...before, ...after }).filter((name) => asJson(before[name]) !== asJson(after[name]));
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? null]));
}

/** The form's values for a watch's definition, apart from its conditions. */
export function definitionValues(definition) {
  const { graphql, tool, schedule, cooldownSeconds, notify = [], ignore = [] } = definition;
  const interval = definition.intervalSeconds ?? definition.interval;
  return withoutBlanks({
    ...Object.fromEntries(Object.entries(definition).filter(([, value]) => typeof value === "string")),
    "graphql.query": graphql?.query,
    "graphql.variables": asJson(graphql?.variables),
    "tool.name": tool?.name,
    "tool.arguments": asJson(tool?.arguments),
    "signature.type": definition.signature?.type,
    state: asJson(definition.state),
    headers: pairLines(Object.entries(definition.headers ?? {})),
    ignore: pairLines(ignore.flatMap(Object.entries)),
    report: pairLines(Object.entries(definition.report ?? {})),
    confirmChecks: definition.confirmChecks,
    render: typeof definition.render === "boolean" ? String(definition.render) : undefined,
    timing: schedule ? "cron" : "interval",
    "schedule.cron": schedule?.cron,
    "schedule.timeZone": schedule?.timeZone,
    ...(interval && durationValues("intervalSeconds", interval)),
    ...(cooldownSeconds && durationValues("cooldownSeconds", cooldownSeconds)),
    ...Object.fromEntries(notify.map((name) => [`notify.${name}`, true])),
    webhook: definition.webhook?.url,
  });
}
