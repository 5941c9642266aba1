// Draws a preview's outline of a page, for the user to click in. It has none of the page's scripts, styles or links.

import { callout, el } from "../../lib/dom.js";

const TAGS = new Set(
  "b blockquote br caption code dd del div dl dt em h1 h2 h3 h4 h5 h6 i li ol p pre s small span strong sub sup table tbody td tfoot th thead tr ul".split(
    " ",
  ),
);
/** A link or a button is drawn as text that looks like one. Any other tag is a `div`. */
const LOOKALIKES = { a: "span.as-link", button: "span.as-button" };

/** `picked` is called with the selector of the element that was clicked. */
export function pageView({ elements, truncated }, picked) {
  const page = el("div.page-view", { tabindex: 0, role: "group", "aria-label": "The page" });
  const parents = [page];
  const selectors = new Map();
  for (const { depth, tag, text, selector } of elements) {
    const node = tag === "#text" ? text : el(TAGS.has(tag) ? tag : (LOOKALIKES[tag] ?? "div"));
    parents[depth].append(node);
    parents[depth + 1] = node;
    if (selector) {
      node.classList.add("pickable");
      selectors.set(node, selector);
    }
  }
  page.onclick = ({ target }) => {
    const selector = selectors.get(target.closest(".pickable"));
    if (selector) picked(selector);
  };
  return [
    page,
    truncated && callout("warn", "The page is too long to show whole. For the rest, type a value that you see."),
  ];
}
