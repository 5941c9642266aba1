// What appears over a view: questions, results and toasts.

import { Refusal } from "../lib/api.js";
import { button, callout, el, fill } from "../lib/dom.js";
import { progress } from "../lib/times.js";
import { newId } from "./controls.js";
import { form, submitRow } from "./forms.js";

const TOAST_MS = { good: 5000, warn: 10_000, bad: 10_000 };

/** `content` is called with a function that closes the dialog. Resolves when it is closed. */
export function openDialog(title, content) {
  const id = newId();
  const dialog = el("dialog", { "aria-labelledby": id, onclose: () => dialog.remove() }, el("h2", { id }, title));
  dialog.append(content(() => dialog.close()));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve));
}

/** A form that stays open until `act` succeeds. Resolves to what that returned, or to undefined if it was cancelled. */
export async function ask({ title, body, verb, decline = "Cancel", danger = false, act = async () => true }) {
  let acting;
  await openDialog(title, (close) => {
    const cancel = button(decline, close);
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
  openDialog(title, (close) => el("div.stack", body, el("div.buttons", button("Close", close))));

export function toast(message, tone = "good") {
  const node = callout(tone, message);
  fill(document.getElementById("toasts"), node);
  setTimeout(() => node.remove(), TOAST_MS[tone]);
}

/** Await a call that no form surrounds. If it is refused, show why in a toast and return undefined. */
export async function attempt(calling) {
  try {
    return await calling;
  } catch (error) {
    if (error instanceof Refusal) toast(error.message, "bad");
    else if (error.name !== "AbortError") throw error;
  }
}

/** Await a call. Show progress in `container`, and then what `draw` makes of the reply, or the refusal. */
export async function showWhenDone(container, doing, calling, draw) {
  fill(container, progress(doing));
  try {
    fill(container, draw(await calling));
  } catch (error) {
    if (error instanceof Refusal) fill(container, callout("bad", error.message));
    else if (error.name !== "AbortError") throw error;
  }
}
