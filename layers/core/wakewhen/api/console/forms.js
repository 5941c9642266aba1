// Labelled controls, and forms that show a refusal beside the field that it names.

import { Refusal } from "./api.js";
import { callout, el, fill } from "./dom.js";
import { UNITS } from "./times.js";

let lastId = 0;
export const newId = () => `id-${++lastId}`;

const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/** Controls are named as the API names their fields. */
export const input = (name, attributes = {}) => el("input", { name, ...VERBATIM, ...attributes });
export const textarea = (name, attributes = {}, text = "") =>
  el("textarea", { name, rows: 3, ...VERBATIM, ...attributes }, text);
export const options = (choices, chosen) =>
  Object.entries(choices).map(([value, label]) => el("option", { value, selected: value === chosen }, label));
export const select = (name, choices, chosen) => el("select", { name }, options(choices, chosen));
export const row = (...fields) => el("div.row", fields);
export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function field(label, control, hint) {
  const target = control.querySelector("input") ?? control;
  target.id = newId();
  if (hint) target.setAttribute("aria-describedby", `${target.id}-hint`);
  return el(
    "div.field",
    el("label", { for: target.id }, label),
    control,
    hint && el("p.hint", { id: `${target.id}-hint` }, hint),
  );
}

export const checkbox = (label, name, checked = false) =>
  el("label.tick", el("input", { type: "checkbox", name, checked }), label);

/** A hidden field's controls are disabled, so that they are neither validated nor among the `values`. */
export function reveal(container, shown) {
  container.hidden = !shown;
  for (const control of container.querySelectorAll("input, select, textarea")) control.disabled = !shown;
}

export const values = (form) => Object.fromEntries(new FormData(form));

/** An amount and its unit. `secondsOf` reads the pair from a form's values. */
export function durationField(label, name, seconds, hint) {
  const unit = Object.keys(UNITS).find((each) => seconds % UNITS[each] === 0);
  const units = select(`${name}Unit`, Object.fromEntries(Object.keys(UNITS).map((each) => [each, each])), unit);
  units.ariaLabel = `${label}: unit`;
  const amount = input(name, { type: "number", min: 0, step: "any", required: true, value: seconds / UNITS[unit] });
  return field(label, el("div.joined", amount, units), hint);
}

export const secondsOf = (given, name) =>
  name in given ? Math.round(given[name] * UNITS[given[`${name}Unit`]]) : undefined;

/** One of a few choices, side by side. */
export function segments(label, choices, chosen, changed) {
  const name = newId();
  const choice = ([value, text]) =>
    el(
      "label",
      el("input", { type: "radio", name, checked: value === chosen, onchange: () => changed(value) }),
      el("span", text),
    );
  return el("div.segments", { role: "radiogroup", "aria-label": label }, Object.entries(choices).map(choice));
}

/** Mark the control that a refusal's `field` names, such as `headers.Cookie`, and no other. Returns it. */
export function markInvalid(form, named = "") {
  const controls = [...form.querySelectorAll("[name]")];
  const culprit = controls.find(
    ({ name }) => named === name || named.startsWith(`${name}.`) || named.startsWith(`${name}[`),
  );
  for (const control of controls) control.ariaInvalid = control === culprit ? "true" : null;
  return culprit;
}

/** Submitting runs `act` with the values, once at a time. A refusal shows in the `div.problem` among the children. */
export function form(act, ...children) {
  const node = el("form", { onsubmit: submit }, children);
  const focus = (control) => {
    control?.closest("details")?.setAttribute("open", "");
    control?.focus();
  };
  node.addEventListener("invalid", () => focus(node.querySelector("details :invalid")), true);
  async function submit(event) {
    event.preventDefault();
    if (node.ariaBusy) return;
    const problem = node.querySelector(".problem");
    node.ariaBusy = "true";
    fill(problem);
    markInvalid(node);
    try {
      await act(values(node));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(problem, callout("bad", error.message));
      focus(markInvalid(node, error.field));
    } finally {
      node.ariaBusy = null;
    }
  }
  return node;
}

export const submitRow = (label, kind = "primary", ...others) => [
  el("div.problem"),
  el("div.buttons", el(`button.${kind}`, label), others),
];
