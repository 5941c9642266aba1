// Building and updating elements. Strings only ever become text nodes.

const SVG_TAGS = new Set(["svg", "path", "line", "title"]);
const ICONS = {
  check: "M20 12a8 8 0 1 1-2.6-5.9L20 8.5M20 4v4.5h-4.5",
  pause: "M9 5v14M15 5v14",
  resume: "M8 5l11 7-11 7z",
  renew: "M12 7v5l3 2M20.5 11A8.5 8.5 0 1 0 11 20.5M18.5 15v7M15 18.5h7",
  stop: "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M9 9l6 6M15 9l-6 6",
  add: "M12 5v14M5 12h14",
  remove: "M6 6l12 12M18 6L6 18",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
};

const isGiven = (value) => value !== null && value !== undefined && value !== false;
const nodes = (children) =>
  children
    .flat(Infinity)
    .filter((child) => isGiven(child) && child !== "")
    .map((child) => (child instanceof Node ? child : new Text(child)));

/** `el("p.hint", {id: "x"}, "text", child)`. The attributes may be left out; a function among them is a handler. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (isGiven(value)) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...nodes(children));
  return node;
}

export const fill = (parent, ...children) => parent.replaceChildren(...nodes(children));

/** Like `fill`, but reuses existing nodes, which keeps the focus and the selection. `data-key` identifies a node. */
export function patch(parent, ...children) {
  const fresh = nodes(children);
  const keyOf = (node) => node.dataset?.key;
  const keys = new Set(fresh.map(keyOf));
  const kept = new Map();
  for (const old of [...parent.children].filter(keyOf)) {
    if (keys.has(keyOf(old))) kept.set(keyOf(old), old);
    else old.remove();
  }
  fresh.forEach((node, index) => {
    const here = parent.childNodes[index] ?? null;
    const old = keyOf(node) ? kept.get(keyOf(node)) : here?.nodeName === node.nodeName && !keyOf(here) && here;
    if (old !== here) parent.insertBefore(old || node, here);
    if (old) update(old, node);
  });
  while (parent.childNodes.length > fresh.length) parent.lastChild.remove();
}

/** Make `old` look like `fresh`. */
function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.open) fresh.open = true;
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  old.onclick = fresh.onclick;
  patch(old, [...fresh.childNodes]);
}

export const isWebAddress = (address) => typeof address === "string" && /^https?:\/\/\S+$/i.test(address);

/** A link if `address` is http(s), and otherwise just the text. */
export function link(address, text = address) {
  return isWebAddress(address)
    ? el("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, text)
    : el("span", text);
}

export const icon = (name) =>
  el("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, el("path", { d: ICONS[name] }));
export const button = (label, onclick, kind = "plain") => el(`button.${kind}`, { type: "button", onclick }, label);
export const badge = (text, tone = "quiet") => el(`span.badge.${tone}`, text);
export const callout = (tone, ...children) => el(`div.callout.${tone}`, { role: tone === "bad" && "alert" }, children);
export const chips = (words) =>
  el(
    "span.chips",
    words.map((word) => el("code", word)),
  );
export const remark = (tone, code, ...text) => el(`p.remark.${tone}`, el("code", code), " ", text);
export const codeBlock = (text) => el("pre", { tabindex: 0 }, text);
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString()} ${number === 1 ? noun : plural}`;
export const facts = (pairs, kind = "facts") =>
  el(
    `dl.${kind}`,
    pairs.map(([name, value]) => el("div", el("dt", name), el("dd", value))),
  );

export function heading(title, lead, ...actions) {
  document.title = `${title} · wakewhen`;
  return el("div.heading", el("div", el("h1", title), lead && el("p.lead", lead)), el("div.buttons", actions));
}

/** `columns` maps a heading to a function of a record. On a phone each row is a card, with the headings as labels. */
export function table(columns, records, rowAttributes = () => ({})) {
  const names = Object.keys(columns);
  const cell = (name, record) => el("td", { "data-label": name }, columns[name](record));
  return el(
    "table",
    el(
      "thead",
      el(
        "tr",
        names.map((name) => el("th", { scope: "col", "data-label": name }, el("span", name))),
      ),
    ),
    el(
      "tbody",
      records.map((record) =>
        el(
          "tr",
          rowAttributes(record),
          names.map((name) => cell(name, record)),
        ),
      ),
    ),
  );
}

/** Text with a Copy button. If the browser refuses the clipboard, the button selects the text instead. */
export function copyable(label, text) {
  const block = el("pre", { tabindex: 0, role: "group", "aria-label": label }, text);
  const copy = button(
    "Copy",
    async () => {
      try {
        await navigator.clipboard.writeText(block.textContent);
        copy.textContent = "Copied";
        setTimeout(() => (copy.textContent = "Copy"), 2000);
      } catch {
        getSelection().selectAllChildren(block);
      }
    },
    "small",
  );
  return el("div.copyable", el("div", el("span", label), copy), block);
}
