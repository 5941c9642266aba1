// One event, laid out by its kind. All of its data is outside content, and a script's can have any shape.

import { badge, codeBlock, count, el, facts, link, remark } from "../lib/dom.js";
import { asText, isObject } from "../lib/json.js";
import { exact, relative } from "../lib/times.js";
import { changedValue, diff } from "./diff.js";
import { readings } from "./report.js";

const listOf = (value) => (Array.isArray(value) ? value : []);

/** The conditions that a trigger reports, or null if its data has another shape or came from a script. */
export function matchesOf(data, source) {
  const fits = source !== "script" && Array.isArray(data?.matched);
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
  return el("li", isLink ? link(data.url, data.text || asText(data.url)) : record(data));
}

function findings(match) {
  if (Array.isArray(match.changes)) {
    return facts(
      match.changes
        .filter(isObject)
        .map((change) => [el("code", asText(change.path ?? change.key)), changedValue(change)]),
      "record",
    );
  }
  if (typeof match.addedCount === "number" && !match.removed) {
    return [el("p", count(match.addedCount, "new item")), el("ul.items", listOf(match.added).map(item))];
  }
  if (match.added || match.removed) return diff(listOf(match.removed), listOf(match.added));
  const hasMoved = "previous" in match && match.previous !== null && match.previous !== match.value;
  return hasMoved ? changedValue(match) : match.value === true ? "holds" : value(match.value);
}

function triggered(data, source) {
  const matches = matchesOf(data, source);
  if (!matches) return record(data);
  const showsText = matches.every((match) => match.added || match.removed || match.changes);
  return [
    matches.map((match) => el("div.match", el("b", match.id), el("div", findings(match)))),
    !showsText && typeof data.excerpt === "string" && data.excerpt && el("blockquote", data.excerpt),
    isObject(data.report) && record(data.report),
    data.truncated === true && el("p.hint", "This event was cut to fit 8 KB."),
  ];
}

function failed({ error, consecutiveFailures: failures, status }) {
  return [
    remark("bad", error.code, error.message),
    el(
      "p.muted",
      failures > 0 && `${count(failures, "failure")} in a row. `,
      status === "active" ? "Checks continue." : `The watch was ${status}.`,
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
  "poll.triggered": { word: "fired", tone: "accent", body: triggered },
  "poll.failed": { word: "failed", tone: "bad", body: failed },
  "poll.expired": { word: "expired", tone: "quiet", body: expired },
};

export const kindBadge = (kind) => badge(KINDS[kind].word, KINDS[kind].tone);

export function eventCard(event, source) {
  return el(
    "li.card",
    { "data-key": event.id },
    el(
      "div.spread",
      el("div.buttons", kindBadge(event.kind), el("span.muted", `#${event.seq}`)),
      el("span.muted", relative(event.time), ` · ${exact(event.time)}`),
    ),
    KINDS[event.kind].body(event.data, source),
    el("details", el("summary", "JSON"), codeBlock(JSON.stringify(event, null, 2))),
  );
}
