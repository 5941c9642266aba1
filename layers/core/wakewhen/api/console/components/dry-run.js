// Asking before a change that would end watches or drop a setting. A dry run of the request finds that out.

import { call } from "../lib/api.js";
import { callout, count, el } from "../lib/dom.js";
import { ask, attempt } from "./dialogs.js";

const dryRun = (method, route, body) => call(method, `${route}?dryRun=true`, { body });

function consequences({ ends, losses, warnings }) {
  const ended = ({ name, user, why }) => el("li", el("b", name), ` of ${user}`, el("p.source", why));
  return [
    ends.length > 0 && callout("bad", `This ends ${count(ends.length, "watch", "watches")} for good.`),
    el("ul.items", ends.map(ended)),
    [...losses, ...warnings].map((text) => callout("warn", text)),
  ];
}

/** PUT `body`, after asking if that would do harm. If the user declines, the surrounding form stays as it is. */
export async function putAfterAsking(route, body) {
  const impact = await dryRun("PUT", route, body);
  if (impact.ends.length || impact.losses.length) {
    const question = { title: "Save this change?", verb: "Save anyway", decline: "Go back", danger: true };
    if (!(await ask({ ...question, body: consequences(impact) }))) throw new DOMException("Declined", "AbortError");
  }
  return call("PUT", route, { body });
}

export const askToDelete = (title, body, route, verb = "Delete it") =>
  ask({ title, body: el("div.stack", body), verb, danger: true, act: () => call("DELETE", route) });

/** Like `askToDelete`, but it also lists the watches that would end. */
export async function askToDeleteAfterDryRun(title, text, route, verb) {
  const impact = await attempt(dryRun("DELETE", route));
  if (!impact) return;
  const body = [el("p", text, !impact.ends.length && " No live watch depends on it."), consequences(impact)];
  return askToDelete(title, body, route, verb);
}
