// How a watch is doing: its status, its counters and times, and its errors and warnings.

import { badge, chips, el, remark } from "../lib/dom.js";
import { relative } from "../lib/times.js";

export const WARNINGS = {
  no_match: "A selector or path finds nothing.",
  needs_javascript: "The page seems to be built by JavaScript, which was not run.",
  not_a_number: "The text being compared is not a number.",
  ambiguous_number: "A number can be read in two ways.",
  several_numbers: "The text has several numbers, and the first is used.",
  weak_key: "Items are told apart only by their content, so an edit looks new.",
  volatile_text: "The text has a clock in it, which will count as a change.",
  stand_in: "The site sent a sign-in, consent or error page in place of this one.",
  not_loaded: "The page did not load completely.",
  in_frame: "The content may be in a frame, which a check does not load.",
  quota: "At this rate it will use up its owner’s daily tool calls.",
};
const SOURCES = { script: "Script", tool: "Tool", channel: "Channel" };
const STATUS_TONES = { active: "good", done: "accent" };

export const isLive = (watch) => watch.status === "active" || watch.status === "paused";

/** What is wrong with a live watch, in a word. It agrees with the list's `failing` filter. */
export function trouble(watch) {
  if (!isLive(watch)) return null;
  return watch.overdue ? "overdue" : watch.lastError || watch.webhookError ? "failing" : null;
}

export function statusBadge(watch) {
  const word = watch.status === "active" && trouble(watch);
  return word ? badge(word, "bad") : badge(watch.status, STATUS_TONES[watch.status]);
}

/** Describes the source of a watch that has no address. */
export const sourceWords = (watch) => [SOURCES[watch.source], " ", chips(watch.toolsUsed)];

export function remarks(watch) {
  const { lastError, consecutiveFailures: failures } = watch;
  return [
    watch.overdue && remark("bad", "overdue", "Its check is late. If this lasts, tell the service’s operator."),
    lastError &&
      remark(
        "bad",
        lastError.code,
        lastError.message,
        failures > 1 && ` It has failed ${failures} times in a row.`,
        lastError.code === "sign_in_required" && [" ", el("a", { href: "#/apps" }, "Go to Apps")],
      ),
    watch.webhookError && remark("bad", "webhook", watch.webhookError),
    watch.reason === "access revoked" &&
      remark("bad", "access_revoked", "Its key was deleted, or its owner lost a tool that it used."),
    watch.warnings.map((code) => remark("warn", code, WARNINGS[code])),
  ];
}

export const FIGURES = {
  Owner: (watch) => watch.user,
  Checks: (watch) => watch.checks.toLocaleString(),
  Triggers: (watch) => watch.triggers.toLocaleString(),
  "Last check": (watch) => relative(watch.lastCheckedAt),
  "Next check": (watch) => relative(watch.nextCheckAt, "due"),
  "Time left": (watch) => relative(isLive(watch) && watch.expiresAt, "left"),
};
