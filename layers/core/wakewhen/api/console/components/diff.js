// Shows old and new values: lines as a diff with the changed words marked, and short values side by side.

import { el } from "../lib/dom.js";
import { asText } from "../lib/json.js";

const SHORT_CHARS = 40;
const words = (text) => text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}]+|./gsu) ?? [];

function sharedStart(ours, theirs) {
  const index = ours.findIndex((word, place) => word !== theirs[place]);
  return index < 0 ? ours.length : index;
}

/** `text`, with the part that differs from `other` highlighted. Nothing is highlighted if the two share too little. */
function marked(text, other) {
  if (other === undefined) return text;
  const [ours, theirs] = [words(text), words(other)];
  const start = sharedStart(ours, theirs);
  const end = ours.length - sharedStart(ours.slice(start).reverse(), theirs.slice(start).reverse());
  const [before, changed, after] = [ours.slice(0, start), ours.slice(start, end), ours.slice(end)].map((part) =>
    part.join(""),
  );
  return changed && (before + after).length > text.length / 5 ? [before, el("mark", changed), after] : text;
}

export function diff(removed, added) {
  const [old, fresh] = [removed.map(asText), added.map(asText)];
  return el(
    "div.diff",
    old.map((line, index) => el("del", marked(line, fresh[index]))),
    fresh.map((line, index) => el("ins", marked(line, old[index]))),
  );
}

export function changedValue({ previous = null, value = null }) {
  // If the types differ, strings are quoted. Otherwise "1" and 1 would look alike.
  const [old, fresh] = [previous, value].map((each) =>
    typeof previous === typeof value ? asText(each) : JSON.stringify(each),
  );
  if (old.length > SHORT_CHARS || fresh.length > SHORT_CHARS) return diff([old], [fresh]);
  const ratio =
    typeof previous === "number" && typeof value === "number" ? (value - previous) / Math.abs(previous) : NaN;
  const percent = ratio.toLocaleString(undefined, {
    style: "percent",
    signDisplay: "always",
    maximumSignificantDigits: 2,
  });
  return el(
    "p.change",
    el("del", old),
    " → ",
    el("ins", fresh),
    Number.isFinite(ratio) && el("span.muted", ` ${percent}`),
  );
}
