// The buttons that act on a watch: only those that this key may use.

import { call, path } from "./api.js";
import { ask, attempt, notify, tell } from "./dialogs.js";
import { el, icon } from "./dom.js";
import { durationField, secondsOf } from "./forms.js";
import { isLive } from "./health.js";
import { isOwn, permission } from "./session.js";
import { UNITS } from "./times.js";

export const mayUpdate = (watch) => isOwn(watch) && permission("watch_update").allowed;
const mayStop = (watch) => permission(watch.kind === "page" ? "web_poll_cancel" : "monitor_stop").allowed;

export const post = (watch, action, body) => call("POST", path`v1/watches/${watch.ref}/${action}`, { body });

async function check(watch) {
  notify(`Checking ${watch.name}…`);
  const [report, { checkReport }] = await Promise.all([attempt(post(watch, "check")), import("./report.js")]);
  if (!report) return;
  notify(`Checked ${watch.name}.`);
  tell(watch.name, checkReport(report));
}

async function pause(watch) {
  if (await attempt(post(watch, "pause"))) notify(`Paused ${watch.name}.`);
}

async function resume(watch) {
  if (await attempt(post(watch, "resume"))) notify(`Resumed ${watch.name}.`);
}

async function renew(watch) {
  const hint = `From now, in place of what it has left. At most ${watch.kind === "page" ? 30 : 7} days.`;
  const renewed = await ask({
    title: `Renew ${watch.name}`,
    body: durationField("Time left", "ttlSeconds", 7 * UNITS.days, hint),
    verb: "Renew",
    act: (given) => post(watch, "renew", { ttlSeconds: secondsOf(given, "ttlSeconds") }),
  });
  if (renewed) notify(`Renewed ${watch.name}.`);
}

async function stop(watch) {
  const told = isOwn(watch) ? "" : ` It belongs to ${watch.user}, who will be told that you stopped it.`;
  const stopped = await ask({
    title: `Stop ${watch.name}?`,
    body: el("p", `It cannot be started again. Its events can be read for 7 more days.${told}`),
    verb: "Stop it",
    danger: true,
    act: () => call("DELETE", path`v1/watches/${watch.ref}`),
  });
  if (stopped) notify(`Stopped ${watch.name}.`);
}

/** `changed` is called after each action. Pause and Resume are one button, which keeps the focus as it turns. */
export function actionButtons(watch, changed) {
  if (!isLive(watch)) return [];
  const action = (key, label, picture, act) => {
    const onclick = () => act(watch).then(changed);
    const attributes = {
      type: "button",
      "data-key": key,
      title: label,
      "aria-label": `${label}: ${watch.name}`,
      onclick,
    };
    return el("button", attributes, icon(picture), el("span", label));
  };
  return [
    mayUpdate(watch) && [
      action("check", "Check now", "check", check),
      watch.status === "paused" ? action("turn", "Resume", "resume", resume) : action("turn", "Pause", "pause", pause),
      action("renew", "Renew", "renew", renew),
    ],
    mayStop(watch) && action("stop", "Stop", "stop", stop),
  ];
}
