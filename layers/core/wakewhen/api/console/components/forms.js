// Forms that show each error beside its field, reworded with the form's labels, until something is changed.

import { invalid, Refusal } from "../lib/api.js";
import { callout, capitalised, el, fill } from "../lib/dom.js";
import { duration } from "../lib/times.js";

/** Hidden controls are neither validated nor among a form's values. */
const shownControls = (form) => [...form.querySelectorAll("[name]")].filter((each) => !each.closest("[hidden]"));

export const valuesOf = (controls) =>
  Object.fromEntries(controls.map((each) => [each.name, each.type === "checkbox" ? each.checked : each.value]));
export const values = (form) => valuesOf(shownControls(form));

/** Throw a Refusal for the first control that breaks its own rules, such as `required`. */
export function validate(form, skipped = []) {
  const control = shownControls(form).find((each) => !each.validity.valid && !skipped.includes(each.name));
  if (!control) return;
  const { valueMissing, typeMismatch, patternMismatch } = control.validity;
  if (valueMissing) throw invalid(control.name, "Fill this in.");
  if (typeMismatch) throw invalid(control.name, "Give a whole address, starting with https://.");
  throw invalid(control.name, patternMismatch ? control.title : control.validationMessage);
}

/** The control for a refusal's `field`: an exact match, its parent (`headers` for `headers.Cookie`) or a child. */
function controlFor(form, field = "") {
  const isWithin = (inner, outer) => inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`);
  const controls = shownControls(form);
  return (
    controls.find(({ name }) => name === field || name === `${field}Seconds`) ??
    controls.find(({ name }) => isWithin(field, name) || isWithin(name, field))
  );
}

/** Reword the API's message for the form: one error, with labels for field names and durations for seconds. */
function inFormWords(form, control, { field, message }) {
  if (!message.startsWith(`${field}: `)) return message;
  const [first] = message.slice(field.length + 2).split(/(?<=\.) [a-z][\w.[\]]*: /);
  const labelled = first.replace(/\b([a-z]+[A-Z]\w+|ttl)\b/g, (name) => {
    const label = controlFor(form, name)?.labels[0];
    return label ? `“${label.textContent}”` : name;
  });
  const seconds = "duration" in control.dataset ? /\b(\d+)(?: s)?\b/g : /\b(\d+) s\b/g;
  return capitalised(labelled.replace(seconds, (_, number) => duration(number, 2)).replace(/^is /, "this is "));
}

function clearErrors(container) {
  for (const error of container.querySelectorAll(".error")) error.remove();
  for (const control of container.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

/** Show a refusal beside the field that it names. Returns that control, or undefined if the form has none. */
export function showError(form, refusal) {
  const control = controlFor(form, refusal.field);
  const holder = control?.closest(".field");
  if (!holder) return;
  clearErrors(holder);
  const error = el("p.error", { role: "alert" }, inFormWords(form, control, refusal));
  holder.insertBefore(error, holder.querySelector(".hint"));
  control.ariaInvalid = "true";
  return control;
}

export function bringIntoView(control) {
  control.closest("details")?.setAttribute("open", "");
  control.focus({ preventScroll: true });
  control.closest(".field").scrollIntoView({ block: "center" });
}

/** A form that submits its values to `act`, unless that is still running. General errors show in the `submitRow`. */
export function form(act, ...children) {
  const node = el("form", { novalidate: true, onsubmit: submit }, children);
  const problem = node.querySelector(".submit > .problem");
  // Errors are cleared together, since the fix for one field can be a change to another.
  const clear = () => {
    clearErrors(node);
    fill(problem);
  };
  node.addEventListener("input", clear);

  async function submit(event) {
    event.preventDefault();
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    clear();
    try {
      validate(node);
      await act(values(node));
    } catch (error) {
      if (error.name === "AbortError") return;
      if (!(error instanceof Refusal)) throw error;
      const control = showError(node, error);
      if (control) return bringIntoView(control);
      fill(problem, callout("bad", error.message));
      problem.scrollIntoView({ block: "nearest" });
    } finally {
      node.ariaBusy = null;
    }
  }
  return node;
}

export const submitRow = (label, kind = "primary", ...others) =>
  el("div.submit.stack", el("div.problem"), el("div.buttons", el(`button.${kind}`, label), others));
