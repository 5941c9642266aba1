// One event, laid out by its kind. All of its data is outside content, and a script's can have any shape.

import { changedValue, diff } from "./diff.js";
import { badge, count, el, facts, link } from "./dom.js";
import { remark } from "./health.js";
import { readings } from "./report.js";
import { exact, relative } from "./times.js";

export const isObject = (value) => Object.getPrototypeOf(value ?? 0) === Object.prototype;
const listOf = (value) => (Array.isArray(value) ? value : []);

/** A page watch's matches, or null for what a script emitted. Without a key the kind is unknown, and the shape decides. */
export function matchesOf(data, kind) {
  const fits = kind !== "script" && typeof data?.pageUrl === "string" && Array.isArray(data.matched);
  return fits && data.matched.every((match) => typeof match?.id === "string") ? data.matched : null;
}

function value(data) {
  if (typeof data === "string") return el("span.verbatim", link(data));
  return isObject(data) || Array.isArray(data) ? el("code", JSON.stringify(data)) : el("span", JSON.stringify(data));
}

const record = (data) =>
  isObject(data)
    ? facts(
        Object.entries(data).map(([name, each]) => [name, value(each)]),
        "record",
      )
    : value(data);

function item(data) {
  const isLink = typeof data?.text === "string" && Object.keys(data).every((name) => name === "text" || name === "url");
  return el("li", isLink ? link(data.url, data.text || String(data.url)) : record(data));
}

function findings(match) {
  if (Array.isArray(match.changes)) {
    return facts(
      match.changes.filter(isObject).map((change) => [el("code", String(change.path)), changedValue(change)]),
      "record",
    );
  }
  if (typeof match.addedCount === "number" && !match.removed) {
    return [el("p", count(match.addedCount, "new item")), el("ul.items", listOf(match.added).map(item))];
  }
  if (match.added || match.removed) return diff(listOf(match.removed), listOf(match.added));
  return "previous" in match ? changedValue(match) : match.value === true ? "holds" : value(match.value);
}

function triggered(data, kind) {
  const matches = matchesOf(data, kind);
  if (!matches) return record(data);
  const isTold = matches.every((match) => match.added || match.removed || match.changes);
  return [
    matches.map((match) => el("div.match", el("b", match.id), el("div", findings(match)))),
    !isTold && typeof data.excerpt === "string" && data.excerpt && el("blockquote", data.excerpt),
    data.truncated === true && el("p.hint", "This event was cut to fit 8 KB."),
  ];
}

function failed({ error, consecutiveFailures: failures, status }) {
  return [
    remark("bad", error.code, error.message),
    el(
      "p.muted",
      failures > 0 && `${count(failures, "failure")} in a row. `,
      status === "active" ? "The watch went on." : `The watch was ${status}.`,
    ),
  ];
}

function expired({ checks, triggers, conditions, lastError, warnings = [] }) {
  return [
    el("p", `Its time ran out after ${count(checks, "check")} and ${count(triggers, "trigger")}.`),
    conditions?.length > 0 && readings(conditions),
    lastError && remark("bad", lastError.code, lastError.message),
    warnings.map((code) => remark("warn", code)),
  ];
}

const KINDS = {
  "poll.triggered": ["triggered", "accent", triggered],
  "poll.failed": ["failed", "bad", failed],
  "poll.expired": ["expired", "quiet", expired],
};

export function eventCard(event, kind) {
  const [word, tone, body] = KINDS[event.kind];
  return el(
    "li.card",
    { "data-key": event.id },
    el(
      "div.spread",
      el("div.buttons", badge(word, tone), el("span.muted", `#${event.seq}`)),
      el("span.muted", relative(event.time), ` · ${exact(event.time)}`),
    ),
    body(event.data, kind),
    el("details", el("summary", "JSON"), el("pre", { tabindex: 0 }, JSON.stringify(event, null, 2))),
  );
}
