// The editor for a watch's conditions. Types, ops and fields come from the catalogue at GET /v1/conditions.

import { checkbox, controlOf, field, input, options, select } from "../../components/controls.js";
import { valuesOf } from "../../components/forms.js";
import { showValue } from "../../components/report.js";
import { el, fill, icon } from "../../lib/dom.js";
import { asText, parseJson } from "../../lib/json.js";
import { operandText, parseOperand } from "./operand.js";

const EXAMPLES = { text: "In stock", number: "299.50", amount: "10 or 5%", json: "ready, 5 or true", version: "1.10" };
const labelsOf = (entries, names = Object.keys(entries)) =>
  Object.fromEntries(names.map((name) => [name, entries[name].label]));

/** What the catalogue says of a condition: its ops, the kind of its value, and whether it watches for a change. */
function shapeOf(catalogue, condition) {
  const type = catalogue.types[condition.type];
  const subject = type.required.includes("field") ? catalogue.productFields[condition.field] : type;
  const op = subject.ops.includes(condition.op) ? condition.op : subject.ops[0];
  const goesWithOp = (name) => {
    const only = catalogue.fields[name].onlyWithOps;
    return !op || !only.length || only.includes(op);
  };
  const fields = [...type.required, ...type.optional].filter(goesWithOp);
  const operand = (fields.includes("as") && condition.as) || (catalogue.ops[op]?.operand ?? subject.operand);
  const isChange = type.isChange || Boolean(catalogue.ops[op]?.isChange);
  return { type, ops: subject.ops, op, fields, operand, isChange };
}

/** A condition as the editor holds it: the text of each control. Drafts store this. */
export function entryOf(catalogue, condition) {
  const named = { ...condition, op: condition.op === "equals" ? "eq" : condition.op };
  const { operand } = shapeOf(catalogue, named);
  const texts = Object.entries(named).map(([name, value]) => [name, asText(value ?? "")]);
  const value = "value" in condition ? operandText(condition.value, operand, condition.decimal) : "";
  const entry = { ...Object.fromEntries(texts), not: Boolean(condition.not) };
  return { ...entry, [operand === "boolean" ? "truth" : "value"]: value, original: JSON.stringify(condition) };
}

/** A condition in words, with its value as it will be sent, such as ".price is below 1000". */
export function inWords(catalogue, { type, op, value, not, field: productField, path, selector }) {
  const subject = catalogue.productFields[productField]?.label ?? path ?? selector;
  const { label } = catalogue.types[type];
  const test = op ? `${subject ?? label} ${catalogue.ops[op].label}` : label;
  return `${not ? "Not: " : ""}${test}${value === undefined ? "" : ` ${showValue(value)}`}`;
}

function catalogueField({ label, example, choices }, name) {
  if (name === "op") return field(label, select(name, {}));
  if (!choices.length) return field(label, input(name, { placeholder: example }));
  const labels = Object.fromEntries(choices.map((choice) => [choice.value, choice.label]));
  return field(label, select(name, name === "field" ? labels : { "": "Default", ...labels }));
}

function conditionEditor(catalogue, entry, remove) {
  const fields = {
    type: field("Condition", select("type", labelsOf(catalogue.types))),
    id: field("Label", input("id", { maxlength: 64, required: true })),
    ...Object.fromEntries(Object.entries(catalogue.fields).map(([name, each]) => [name, catalogueField(each, name)])),
    // Shown in place of the value field when the value is true or false.
    truth: field(catalogue.fields.value.label, select("truth", { true: "Yes", false: "No" })),
    not: checkbox("Hold when this is not so", "not"),
  };
  const controls = Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, controlOf(each)]));
  const removal = el("button.bare", { type: "button", title: "Remove", onclick: remove }, icon("remove"));
  const [main, rare] = [el("div.row"), el("div.row")];
  const more = el("details.quiet-details", el("summary", "More"), rare);
  const node = el("div.condition", { role: "group" }, el("div.row", fields.type, fields.id, removal), main, more);
  let { original } = entry;
  let prefix, layout;

  const texts = () => {
    const given = valuesOf(Object.values(controls));
    return Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, given[control.name]]));
  };

  /** Show only the fields that this type and op take. */
  function adapt(wantedOp = controls.op.value) {
    const { type, ops, op, fields: taken, operand, isChange } = shapeOf(catalogue, { ...texts(), op: wantedOp });
    const valueField = operand === "boolean" ? "truth" : operand !== "none" && "value";
    const needed = [...type.required.filter((name) => name !== "value"), valueField].filter(Boolean);
    const optional = [...taken.filter((name) => name !== "value" && !needed.includes(name)), !isChange && "not"].filter(
      Boolean,
    );
    controls.value.placeholder = EXAMPLES[operand] ?? "";
    const newLayout = [ops, needed, optional].join("|");
    if (layout === newLayout) return;
    layout = newLayout;

    const focused = document.activeElement;
    fill(controls.op, options(labelsOf(catalogue.ops, ops), op));
    for (const name of Object.keys(catalogue.fields)) controls[name].required = needed.includes(name);
    // Optional fields are folded away, unless the type has no others.
    const [shown, folded] = needed.length ? [needed, optional] : [optional, []];
    fill(
      main,
      shown.map((name) => fields[name]),
    );
    fill(
      rare,
      folded.map((name) => fields[name]),
    );
    more.hidden = !folded.length;
    more.open ||= folded.some((name) => texts()[name]);
    if (node.contains(focused)) focused.focus();
  }

  function read() {
    if (original) return parseJson(original);
    const given = texts();
    const { operand } = shapeOf(catalogue, given);
    const mark = node.contains(fields.decimal) ? given.decimal : "";
    const condition = {};
    for (const name of Object.keys(fields).filter((each) => node.contains(fields[each]) && given[each])) {
      const choice = catalogue.fields[name]?.choices.find((each) => String(each.value) === given[name]);
      if (name !== "value" && name !== "truth") condition[name] = choice ? choice.value : given[name];
      else condition.value = parseOperand(given[name], operand, mark, `${prefix}.value`);
    }
    return condition;
  }

  /** Name the controls as the API names their fields, which depends on the condition's position. */
  function setIndex(index) {
    prefix = `conditions[${index}]`;
    for (const [name, control] of Object.entries(controls)) control.name = `${prefix}.${name}`;
    node.ariaLabel = `Condition ${index + 1}`;
    removal.ariaLabel = `Remove condition ${index + 1}`;
  }

  for (const [name, control] of Object.entries(controls)) {
    if (name === "not") control.checked = Boolean(entry.not);
    else if (entry[name]) control.value = entry[name];
  }
  adapt(entry.op);
  node.oninput = () => {
    // Until it is edited, a condition is sent exactly as it came.
    original = undefined;
    adapt();
  };
  const focus = () => (node.contains(controls.op) ? controls.op : controls.type).focus();
  return { node, read, setIndex, focus, entry: () => ({ ...texts(), original }) };
}

/** The list of conditions. Like a control, its node sends an `input` event whenever they change. */
export function conditionsEditor(catalogue, entries) {
  const editors = [];
  const node = el("div.stack");

  function changed() {
    editors.forEach((each, index) => each.setIndex(index));
    node.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function append(entry) {
    const editor = conditionEditor(catalogue, entry, () => {
      editors.splice(editors.indexOf(editor), 1);
      editor.node.remove();
      changed();
    });
    editors.push(editor);
    node.append(editor.node);
    changed();
    return editor;
  }

  /** Add a condition as the API writes it, under a label that is still free. */
  function add(condition) {
    const taken = editors.map((each) => each.entry().id);
    let id = condition.id;
    for (let number = 2; taken.includes(id); number++) id = `${condition.id}-${number}`;
    append(entryOf(catalogue, { ...condition, id })).focus();
  }

  entries.forEach(append);
  return {
    node,
    add,
    read: () => editors.map((each) => each.read()),
    entries: () => editors.map((each) => each.entry()),
  };
}
