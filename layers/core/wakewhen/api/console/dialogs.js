// What appears over a view: questions, results and passing notices.

import { Refusal } from "./api.js";
import { button, callout, el, fill } from "./dom.js";
import { form, newId, submitRow } from "./forms.js";

const NOTICE_MS = { good: 4000, bad: 10_000 };

function open(title, content) {
  const id = newId();
  const dialog = el("dialog", { "aria-labelledby": id, onclose: () => dialog.remove() }, el("h2", { id }, title));
  dialog.append(content(() => dialog.close()));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve));
}

/** A form that stays open until `act` succeeds. Resolves to what that returned, or to undefined if it was cancelled. */
export async function ask({ title, body, verb, danger = false, act }) {
  let acting;
  await open(title, (close) => {
    const cancel = button("Cancel", close);
    cancel.autofocus = danger;
    const submit = async (given) => {
      await (acting = act(given));
      close();
    };
    return form(submit, body, submitRow(verb, danger ? "danger" : "primary", cancel));
  });
  // A request that was under way when the dialog was closed may still succeed, and may carry a secret.
  return acting?.catch(() => undefined);
}

export const tell = (title, ...body) =>
  open(title, (close) => el("div.stack", body, el("div.buttons", button("Close", close))));

export function notify(message, tone = "good") {
  const notice = callout(tone, message);
  fill(document.getElementById("notices"), notice);
  setTimeout(() => notice.remove(), NOTICE_MS[tone]);
}

/** For a call that no form surrounds: its refusal becomes a notice, and the result undefined. */
export async function attempt(calling) {
  try {
    return await calling;
  } catch (error) {
    if (error instanceof Refusal) notify(error.message, "bad");
    else if (error.name !== "AbortError") throw error;
  }
}
