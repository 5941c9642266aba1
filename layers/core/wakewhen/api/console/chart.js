// The numbers in a watch's events, each plotted over time.

import { el } from "./dom.js";
import { isObject, matchesOf } from "./event.js";
import { exact } from "./times.js";

const MOST_CHARTS = 6;
const MOST_DOTS = 100;
const NAMES_A_THING = /(^|[._])(id|number)$|[a-z]I[dD]$/;

/** As in a condition, a plain decimal string counts. */
const isNumber = (value) =>
  typeof value === "number" || (typeof value === "string" && /^-?\d{1,15}(\.\d+)?$/.test(value));
const figure = (number) => number.toLocaleString(undefined, { maximumSignificantDigits: 15 });

/** Every number in what a script emitted, by its path. */
function emittedNumbers(data, name = "") {
  if (isObject(data))
    return Object.entries(data).flatMap(([key, each]) => emittedNumbers(each, name ? `${name}.${key}` : key));
  return NAMES_A_THING.test(name) ? [] : [[name || "value", data]];
}

function numbersIn({ kind, data }, watchKind) {
  if (kind !== "poll.triggered") return [];
  const named = matchesOf(data, watchKind)?.map((match) => [match.id, match.value]) ?? emittedNumbers(data);
  return named.filter(([, value]) => isNumber(value)).map(([name, value]) => [name, Number(value)]);
}

/** The drawing is stretched to its box, so its labels are outside it and its dots are round line caps. */
function chart([name, points]) {
  const [first, last] = [points[0], points.at(-1)];
  const low = points.reduce((least, point) => Math.min(least, point.value), Infinity);
  const high = points.reduce((most, point) => Math.max(most, point.value), -Infinity);
  const placed = points.map((point, index) => ({
    ...point,
    x:
      100 *
      (last.time > first.time ? (point.time - first.time) / (last.time - first.time) : index / (points.length - 1)),
    y: high > low ? (100 * (high - point.value)) / (high - low) : 50,
  }));
  const line = `M${placed.map(({ x, y }) => `${x.toFixed(2)} ${y.toFixed(2)}`).join("L")}`;
  const dot = ({ x, y, value, time }) =>
    el("line.dot", { x1: x, x2: x, y1: y, y2: y }, el("title", `${figure(value)} at ${exact(time)}`));
  const summary = `${name}: ${points.length} values from ${figure(first.value)} to ${figure(last.value)}`;
  return el(
    "figure.card.chart",
    { "data-key": `chart ${name}` },
    el("figcaption.spread", el("b", name), el("span.latest", figure(last.value))),
    el("div.scale", el("span", figure(high)), high > low && el("span", figure(low))),
    el(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": summary },
      el("path.grid", { d: "M0 0H100M0 50H100M0 100H100" }),
      el("path.area", { d: `${line}V100H0Z` }),
      el("path.line", { d: line }),
      placed.slice(points.length > MOST_DOTS ? -1 : 0).map(dot),
    ),
    el("div.span", el("span", exact(first.time)), el("span", exact(last.time))),
  );
}

export function charts(events, watchKind) {
  const series = new Map();
  for (const event of events) {
    for (const [name, value] of numbersIn(event, watchKind)) {
      if (!series.has(name)) series.set(name, []);
      series.get(name).push({ time: Date.parse(event.time), value });
    }
  }
  return [...series]
    .filter(([, points]) => points.length > 1)
    .slice(0, MOST_CHARTS)
    .map(chart);
}
