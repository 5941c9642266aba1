// Labelled form controls. Each is named as the API names its field.

import { button, el, fill } from "../lib/dom.js";
import { isOwn } from "../lib/session.js";
import { UNITS } from "../lib/times.js";

const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/** Attributes for the name of a user or a client app. A `title` is shown as the error if the pattern is not met. */
export const ACCOUNT_NAME = {
  pattern: "[A-Za-z0-9][\\w.@+\\-]*",
  maxlength: 128,
  title: "Use letters, digits and . _ @ + - with no spaces, such as maria.lopez.",
};

let lastId = 0;
export const newId = () => `id-${++lastId}`;

export const input = (name, attributes = {}) => el("input", { name, ...VERBATIM, ...attributes });
export const textarea = (name, attributes = {}, text = "") =>
  el("textarea", { name, rows: 3, ...VERBATIM, ...attributes }, text);
export const options = (choices, chosen) =>
  Object.entries(choices).map(([value, label]) => el("option", { value, selected: value === chosen }, label));
export const select = (name, choices, chosen) => el("select", { name }, options(choices, chosen));
export const row = (...fields) => el("div.row", fields);
export const checkbox = (label, name, checked = false) =>
  el("label.tick", el("input", { type: "checkbox", name, checked }), label);
export const controlOf = (container) => container.querySelector("input, select, textarea");

export function field(label, control, hint) {
  const target = controlOf(control) ?? control;
  target.id = newId();
  if (hint) target.setAttribute("aria-describedby", `${target.id}-hint`);
  return el(
    "div.field",
    el("label", { for: target.id }, label),
    control,
    hint && el("p.hint", { id: `${target.id}-hint` }, hint),
  );
}

/** One of a few choices, side by side. */
export function segments(label, choices, chosen, changed) {
  const name = newId();
  const choice = ([value, text]) =>
    el(
      "label",
      el("input", { type: "radio", name, checked: value === chosen, onclick: () => changed(value) }),
      el("span", text),
    );
  return el("div.segments", { role: "radiogroup", "aria-label": label }, Object.entries(choices).map(choice));
}

/** An input and a button, either of which runs `act`. It can sit inside a form, which it does not submit. */
export function searchBox(control, label, act) {
  control.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    act();
  };
  return el("div.joined", control, button(label, act));
}

/** A text area for code, with line numbers. */
export function codeBox(name, attributes) {
  const area = textarea(name, { wrap: "off", class: "code", ...attributes });
  const numbers = el("div.line-numbers.code", { "aria-hidden": "true" });
  const follow = () => (numbers.scrollTop = area.scrollTop);
  const renumber = () => {
    fill(numbers, Array.from(area.value.split("\n"), (_, index) => index + 1).join("\n"));
    follow();
  };
  area.onscroll = follow;
  area.oninput = renumber;
  renumber();
  return el("div.code-box", numbers, area);
}

/** The values of a `durationField` that shows this many seconds. */
export function durationValues(name, seconds) {
  const unit = Object.keys(UNITS).find((each) => seconds % UNITS[each] === 0);
  return { [name]: String(seconds / UNITS[unit]), [`${name}Unit`]: unit };
}

/** An amount and its unit. `secondsOf` reads the pair from a form's values. */
export function durationField(label, name, seconds, hint) {
  const shown = durationValues(name, seconds);
  const units = select(
    `${name}Unit`,
    Object.fromEntries(Object.keys(UNITS).map((each) => [each, each])),
    shown[`${name}Unit`],
  );
  units.ariaLabel = `${label}: unit`;
  const amount = input(name, {
    type: "number",
    min: 0,
    step: "any",
    required: true,
    value: shown[name],
    "data-duration": true,
  });
  return field(label, el("div.joined", amount, units), hint);
}

export const secondsOf = (given, name) =>
  name in given ? Math.round(given[name] * UNITS[given[`${name}Unit`]]) : undefined;

/** A choice of the credentials that the user may send: their own, and the shared ones. */
export function credentialField(label, name, credentials, chosen, hint) {
  const usable = credentials.filter((each) => each.shared || isOwn(each) || each.urn === chosen);
  const choices = Object.fromEntries(usable.map((each) => [each.urn, `${each.name} (${each.urlPrefix})`]));
  const unlisted = chosen && !choices[chosen] && { [chosen]: "One that you cannot see, or that was deleted" };
  return field(label, select(name, { "": "None", ...choices, ...unlisted }, chosen), hint);
}

export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** The names in a list that is separated by commas or white space. */
export const names = (text) => text.split(/[\s,;]+/).filter(Boolean);
