// Times and durations as people read them, by the service's clock.

import { el } from "./dom.js";

export const UNITS = { days: 86400, hours: 3600, minutes: 60, seconds: 1 };
const SHORT_UNITS = [
  ["d", UNITS.days],
  ["h", UNITS.hours],
  ["min", UNITS.minutes],
  ["s", 1],
];
const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const WORDINGS = {
  past: (ahead) => (ahead > -2 ? "just now" : `${duration(-ahead)} ago`),
  due: (ahead) => (ahead >= 1 ? `in ${duration(ahead)}` : ahead > -60 ? "now" : `${duration(-ahead)} late`),
  left: (ahead) => duration(Math.max(ahead, 0), 2),
  elapsed: (ahead) => (ahead > -2 ? "" : duration(-ahead)),
};

let skew = 0;

/** Follow the service's clock. Its Date header is in whole seconds, so a small difference is ignored. */
export function setClock(dateHeader) {
  const difference = Date.parse(dateHeader) - Date.now();
  skew = Math.abs(difference) > 5000 ? difference : 0;
}

/** "2 d 4 h": the largest unit, and up to `parts` in all. */
export function duration(seconds, parts = 1) {
  const whole = Math.round(seconds);
  const first = SHORT_UNITS.findIndex(([, size]) => whole >= size);
  if (first < 0) return "0 s";
  return SHORT_UNITS.map(([unit, size], index) => [
    Math.floor((whole % (SHORT_UNITS[index - 1]?.[1] ?? Infinity)) / size),
    unit,
  ])
    .slice(first, first + parts)
    .filter(([amount]) => amount)
    .map((pair) => pair.join(" "))
    .join(" ");
}

export const exact = (moment) => EXACT.format(new Date(moment));
export const now = () => Date.now() + skew;
export const secondsUntil = (iso) => (Date.parse(iso) - now()) / 1000;
const worded = (iso, wording) => WORDINGS[wording](secondsUntil(iso));

/** A time that keeps itself current. `wording` is past, due, left or elapsed. */
export function relative(iso, wording = "past") {
  if (!iso) return "–";
  return el("time", { datetime: iso, title: exact(iso), "data-wording": wording }, worded(iso, wording));
}

/** A spinner, what is being done, and for how long so far. */
export const progress = (text) =>
  el("p.progress", text, el("span", { "aria-hidden": "true" }, relative(new Date(now()).toISOString(), "elapsed")));

setInterval(() => {
  if (document.hidden) return;
  for (const time of document.querySelectorAll("time[data-wording]")) {
    const text = worded(time.dateTime, time.dataset.wording);
    if (time.textContent !== text) time.textContent = text;
  }
}, 1000);
