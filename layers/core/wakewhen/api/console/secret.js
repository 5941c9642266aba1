// Asking for a watch's secret, which opens its events with or without a key.

import { call, Refusal } from "./api.js";
import { el, fill, heading } from "./dom.js";
import { field, form, input, submitRow } from "./forms.js";
import { findSecret, go, saveSecret } from "./session.js";

/** The secret goes in the body: a browser logs the address of a request that fails. */
export const wait = (secret, after, timeout, signal) =>
  call("POST", "v1/wait", { body: { after: { [secret]: after }, timeout }, key: null, signal });

async function open(given) {
  const found = findSecret(given.secret);
  if (!found) {
    throw new Refusal({
      code: "invalid_request",
      field: "secret",
      message: "A secret is mon_ and 40 letters and digits. Copy all of it.",
    });
  }
  await wait(found.secret, 0, 0);
  saveSecret(found.ref, found.secret);
  go(`#/watch/${found.ref}`);
}

export function secretForm(isFirst, ...otherButtons) {
  const secret = input("secret", { type: "password", required: true, "data-first": isFirst, placeholder: "mon_…" });
  const hint = "Its wait address or command will do too. It is kept in this tab only.";
  return form(open, field("Secret", secret, hint), submitRow("Show its events", "primary", otherButtons));
}

export function show(root) {
  root.classList.add("narrow");
  fill(
    root,
    heading(
      "Events",
      "A watch’s events open only to its secret, which was shown when it started. No key opens them, not even an admin’s.",
    ),
    el("section.card", secretForm(true)),
  );
}
