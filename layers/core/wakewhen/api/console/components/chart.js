// Plots of numbers over time: a watch's readings with their threshold and triggers, or the numbers in its events.

import { el } from "../lib/dom.js";
import { isObject } from "../lib/json.js";
import { formatNumber, numberIn } from "../lib/numbers.js";
import { exact } from "../lib/times.js";
import { matchesOf } from "./event.js";

const MOST_CHARTS = 6;
const MOST_DOTS = 100;
const ID_FIELD = /(^|[._])(id|number)$|[a-z]I[dD]$/;
const THRESHOLD_OPS = ["lt", "lte", "gt", "gte", "eq", "ne"];
const LONGEST_NUMBER_TEXT = 60;

const triggersIn = (events) => events.filter((event) => event.kind === "poll.triggered");

/**
 * `points` and `triggers` are `{time, value}`, oldest first. A value holds until the next, and the last until `end`.
 * The drawing is stretched to its box, so its labels are outside it and its dots are round line caps.
 */
function chart({ name, points, triggers = [], threshold, end = 0 }) {
  const [first, last] = [points[0], points.at(-1)];
  const shown = [...points.map((point) => point.value), threshold ?? first.value];
  const [low, high] = [Math.min, Math.max].map((pick) => shown.reduce((one, other) => pick(one, other)));
  const until = Math.max(end, last.time, triggers.at(-1)?.time ?? 0);
  const x = (time) => (until > first.time ? (100 * (time - first.time)) / (until - first.time) : 100).toFixed(2);
  const y = (value) => (high > low ? (100 * (high - value)) / (high - low) : 50).toFixed(2);
  const line = `M0 ${y(first.value)}${points.map(({ time, value }) => `H${x(time)}V${y(value)}`).join("")}H100`;
  const dot =
    (kind, words) =>
    ({ time, value }) =>
      el(
        `line.${kind}`,
        { x1: x(time), x2: x(time), y1: y(value), y2: y(value) },
        el("title", `${words}${formatNumber(value)} at ${exact(time)}`),
      );
  const summary = `${name}: ${points.length} values from ${formatNumber(first.value)} to ${formatNumber(last.value)}`;
  return el(
    "figure.card.chart",
    { "data-key": `chart ${name}` },
    el("figcaption.spread", el("b", name), el("span.latest", formatNumber(last.value))),
    el("div.scale", el("span", formatNumber(high)), high > low && el("span", formatNumber(low))),
    el(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": summary },
      el("path.grid", { d: "M0 0H100M0 50H100M0 100H100" }),
      el("path.area", { d: `${line}V100H0Z` }),
      threshold !== undefined && el("path.threshold", { d: `M0 ${y(threshold)}H100` }),
      el("path.line", { d: line }),
      triggers.map(dot("trigger", "Fired with ")),
      points.slice(points.length > MOST_DOTS ? -1 : 0).map(dot("dot", "")),
    ),
    el("div.span", el("span", exact(first.time)), el("span", exact(until))),
    el(
      "div.legend",
      threshold !== undefined && el("span.threshold", `Threshold ${formatNumber(threshold)}`),
      triggers.length > 0 && el("span.trigger", "Fired"),
    ),
  );
}

/** A reading as a number, or NaN. If a path gave several values, it takes the one nearest to firing. */
function numberOf(reading, { op, decimal }) {
  if (typeof reading === "string" && reading.length > LONGEST_NUMBER_TEXT) return NaN;
  if (!Array.isArray(reading)) return numberIn(reading, decimal);
  const numbers = reading.map((each) => numberIn(each, decimal));
  return { lt: Math.min, lte: Math.min, gt: Math.max, gte: Math.max }[op]?.(...numbers) ?? NaN;
}

/** A chart for each condition that has read two or more numbers. `history` has the rows of GET …/history. */
export function readingCharts({ definition, lastCheckedAt }, history, events) {
  const plot = (condition) => {
    const { id, op, value } = condition;
    const points = history
      .map((row) => ({ time: Date.parse(row.time), value: numberOf(row.values[id], condition) }))
      .filter((point) => Number.isFinite(point.value));
    const triggers = triggersIn(events)
      .filter(({ data }) => matchesOf(data)?.some((match) => match.id === id))
      .map((event) => Date.parse(event.time))
      .map((time) => ({ time, value: points.findLast((point) => point.time <= time)?.value }))
      .filter((trigger) => trigger.value !== undefined);
    const threshold = THRESHOLD_OPS.includes(op) && typeof value === "number" ? value : undefined;
    return points.length > 1 && chart({ name: id, points, triggers, threshold, end: Date.parse(lastCheckedAt) });
  };
  return definition.conditions.filter((condition) => condition.op && !condition.as).map(plot);
}

/** Every value in what a script emitted, by its path, apart from ids. */
function emittedValues(data, name = "") {
  if (!isObject(data)) return ID_FIELD.test(name) ? [] : [[name || "value", data]];
  return Object.entries(data).flatMap(([key, each]) => emittedValues(each, name ? `${name}.${key}` : key));
}

/** A chart for each number that is in two or more events. This is for watches whose history cannot be read. */
export function eventCharts(events, source) {
  const series = new Map();
  for (const { time, data } of triggersIn(events)) {
    const named = matchesOf(data, source)?.map((match) => [match.id, match.value]) ?? emittedValues(data);
    for (const [name, value] of named) {
      if (typeof value !== "number" && !(typeof value === "string" && /^-?\d{1,15}(\.\d+)?$/.test(value))) continue;
      if (!series.has(name)) series.set(name, []);
      series.get(name).push({ time: Date.parse(time), value: Number(value) });
    }
  }
  return [...series]
    .filter(([, points]) => points.length > 1)
    .slice(0, MOST_CHARTS)
    .map(([name, points]) => chart({ name, points }));
}
