// Editing a page watch's conditions. Each type shows only the fields and ops that it takes.

import { parseJson } from "./api.js";
import { button, el, fill, icon } from "./dom.js";
import { checkbox, field, input, options, reveal, select } from "./forms.js";

const MOST = 10;
const OPS = {
  contains: "contains",
  equals: "equals",
  regex: "matches the regex",
  eq: "equals",
  ne: "does not equal",
  exists: "exists",
  changed: "changes",
  lt: "is below",
  lte: "is at most",
  gt: "is above",
  gte: "is at least",
  dropped: "drops by",
  rose: "rises by",
};
const ORDER_OPS = ["lt", "lte", "gt", "gte"];
const NUMBER_OPS = [...ORDER_OPS, "dropped", "rose"];
const CHANGE_OPS = ["changed", "dropped", "rose"];

const TYPES = {
  content_changed: { label: "The content changes", id: "change", may: ["selector"], isChange: true },
  text_contains: { label: "The page contains a text", id: "text", needs: ["value"], may: ["ignoreCase"] },
  selector_text: {
    label: "An element’s text or number",
    id: "element",
    needs: ["selector", "op"],
    may: ["attribute", "ignoreCase", "decimal"],
    ops: ["contains", "equals", "regex", "changed", ...NUMBER_OPS],
  },
  selector_exists: { label: "An element exists", id: "exists", needs: ["selector"] },
  product: { label: "A product’s price or stock", id: "product", needs: ["field", "op"], may: ["decimal"] },
  new_items: {
    label: "A list or feed has new items",
    id: "items",
    may: ["selector", "path", "key", "contains", "regex", "ignoreCase"],
    isChange: true,
  },
  json_path: {
    label: "A value in JSON",
    id: "value",
    needs: ["path", "op"],
    may: ["selector", "ignoreCase", "decimal"],
    ops: ["eq", "ne", "contains", "exists", "changed", ...NUMBER_OPS],
  },
  status: { label: "The HTTP status", id: "status", needs: ["op"], ops: ["eq", "ne", "changed", ...ORDER_OPS] },
};
const PRODUCT_OPS = {
  price: [...NUMBER_OPS, "eq", "ne", "exists", "changed"],
  inStock: ["eq", "ne", "exists", "changed"],
  availability: ["eq", "ne", "contains", "exists", "changed"],
};

const labelled = (names, label) => Object.fromEntries(names.map((name) => [name, label(name)]));

function controls() {
  return {
    selector: field("CSS selector", input("selector", { placeholder: ".price" })),
    path: field("JSON path", input("path", { placeholder: "items[0].price" })),
    field: field("Field", select("field", { price: "Price", inStock: "In stock", availability: "Availability" })),
    op: field("Test", select("op", {})),
    value: field("Value", input("value")),
    attribute: field("Attribute", input("attribute", { placeholder: "href" })),
    key: field("Items are known by", input("key", { placeholder: "id" })),
    contains: field("Only those containing", input("contains")),
    regex: field("Only those matching", input("regex", { placeholder: "A regex" })),
    ignoreCase: field("Letter case", select("ignoreCase", { "": "Default", true: "Ignore it", false: "Match it" })),
    decimal: field("Decimal mark", select("decimal", { "": "Automatic", ".": "Point", ",": "Comma" })),
    not: checkbox("Hold when this is not so", "not"),
  };
}

/** Text is compared as it was typed. Elsewhere 5, true and "5" are JSON, and anything else is text. */
function operand(text, type, op) {
  if (type === "text_contains" || (type === "selector_text" && !NUMBER_OPS.includes(op))) return text;
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

function valueHint(type, op, productField) {
  if (op === "dropped" || op === "rose") return "10 or 5%";
  if (type === "status") return "200";
  if (type === "product") return { price: "299.5", inStock: "true", availability: "InStock" }[productField];
  return ORDER_OPS.includes(op) ? "299.5" : type === "json_path" ? "ready, 5 or true" : "In stock";
}

function condition(remove) {
  const type = select(
    "type",
    labelled(Object.keys(TYPES), (name) => TYPES[name].label),
  );
  const id = input("id", { maxlength: 64 });
  const fields = controls();
  const control = labelled(Object.keys(fields), (name) => fields[name].querySelector("input, select"));
  const removal = el("button.bare", { type: "button", title: "Remove", onclick: remove }, icon("remove"));
  const node = el(
    "div.condition",
    { role: "group" },
    el("div.row", field("Condition", type), field("Label", id), removal),
    el("div.row", Object.values(fields)),
  );

  function adapt() {
    const {
      needs = [],
      may = [],
      isChange,
      ops = type.value === "product" ? PRODUCT_OPS[control.field.value] : [],
    } = TYPES[type.value];
    if ([...control.op.options].map((each) => each.value).join() !== ops.join()) {
      fill(
        control.op,
        options(
          labelled(ops, (op) => OPS[op]),
          control.op.value,
        ),
      );
    }
    const op = control.op.value;
    const isNumeric = NUMBER_OPS.includes(op);
    const required = op && op !== "changed" && op !== "exists" ? [...needs, "value"] : needs;
    const applies = { decimal: isNumeric, ignoreCase: !isNumeric && op !== "exists" };
    const shown = [
      ...required,
      ...may.filter((name) => applies[name] ?? true),
      !isChange && !CHANGE_OPS.includes(op) && "not",
    ];
    for (const name of Object.keys(fields)) {
      reveal(fields[name], shown.includes(name));
      control[name].required = required.includes(name);
      fields[name].classList.toggle("optional", control[name].type === "text" && !control[name].required);
    }
    control.value.placeholder = valueHint(type.value, op, control.field.value);
  }

  function read() {
    const given = { id: id.value.trim() || id.placeholder, type: type.value };
    for (const [name, { disabled, value, checked }] of Object.entries(control)) {
      if (disabled || !value) continue;
      if (name === "not") given.not = checked || undefined;
      else if (name === "value") given.value = operand(value, type.value, control.op.value);
      else given[name] = name === "ignoreCase" ? value === "true" : value;
    }
    return given;
  }

  /** Controls are named as a refusal names them, which depends on the condition's place. */
  function place(index, total) {
    adapt();
    for (const [name, each] of Object.entries({ ...control, type, id })) each.name = `conditions[${index}].${name}`;
    id.placeholder = TYPES[type.value].id + (index ? `-${index + 1}` : "");
    node.ariaLabel = `Condition ${index + 1}`;
    removal.ariaLabel = `Remove condition ${index + 1}`;
    removal.hidden = total === 1;
  }

  return { node, read, place, focus: () => type.focus() };
}

/** Its node sends an `input` event whenever the conditions change, as a control does. */
export function conditionsEditor() {
  const conditions = [];
  const list = el("div.stack");
  const adding = button([icon("add"), "Add a condition"], () => add().focus(), "small");
  const node = el("div.stack", list, el("div", adding));
  const announce = () => node.dispatchEvent(new Event("input", { bubbles: true }));

  node.oninput = () => {
    conditions.forEach((each, index) => each.place(index, conditions.length));
    adding.hidden = conditions.length >= MOST;
  };

  function add() {
    const added = condition(() => {
      conditions.splice(conditions.indexOf(added), 1);
      added.node.remove();
      announce();
      adding.focus();
    });
    conditions.push(added);
    list.append(added.node);
    announce();
    return added;
  }

  add();
  return { node, read: () => conditions.map((each) => each.read()) };
}
