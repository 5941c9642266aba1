// A table of records, such as keys or apps, that is read again after each change.

import { button, el, icon, patch, table } from "../lib/dom.js";
import { attempt } from "./dialogs.js";

/** `actions` maps a record to `{label: function}`, where a false value leaves the button out. */
export async function recordTable({ load, nameOf, idOf = nameOf, columns, actions, empty }) {
  const node = el("div", { tabindex: -1 });
  const thenReload = (act) => async () => {
    if (await act()) await attempt(reload());
  };
  const actionButton = (record, [label, act]) =>
    act &&
    el(
      "button.small",
      { type: "button", "aria-label": `${label}: ${nameOf(record)}`, onclick: thenReload(act) },
      label,
    );
  const Actions = (record) =>
    el(
      "div.actions",
      Object.entries(actions(record)).map((each) => actionButton(record, each)),
    );

  async function reload() {
    const records = await load();
    const hadFocus = node.contains(document.activeElement);
    const keyed = (record) => ({ "data-key": idOf(record) });
    patch(
      node,
      records.length ? el("div.card", table({ ...columns, Actions }, records, keyed)) : el("p.card.empty", empty),
    );
    if (hadFocus && !node.contains(document.activeElement)) node.focus();
  }

  await reload();
  return { node, reload, addButton: (label, act) => button([icon("add"), label], thenReload(act), "primary") };
}
