// The buttons that act on a watch: only those that this key may use.

import { call, invalid, path } from "../lib/api.js";
import { el, icon } from "../lib/dom.js";
import { isOwn, permission } from "../lib/session.js";
import { duration, secondsUntil, UNITS } from "../lib/times.js";
import { checkbox, durationField, secondsOf } from "./controls.js";
import { ask, attempt, showWhenDone, tell, toast } from "./dialogs.js";
import { isLive } from "./health.js";
import { checkReport } from "./report.js";

/** How long a watch can live, by its `kind`. */
const LONGEST_DAYS = { page: 30, script: 7 };
const ALREADY_ENDED = { done: "had already fired and ended", expired: "had already expired" };

/** The actions that are under way, each with its watch's ref. */
const busy = new Set();

export const mayUpdate = (watch) => isOwn(watch) && permission("watch_update").allowed;
const mayStop = (watch) => permission(watch.kind === "page" ? "web_poll_cancel" : "monitor_stop").allowed;

export const post = (watch, action, body) => call("POST", path`v1/watches/${watch.ref}/${action}`, { body });

/** Read a form's `ttlSeconds`, refusing more than a watch of this kind can have. */
export function lifetimeIn(given, kind) {
  const [seconds, days] = [secondsOf(given, "ttlSeconds"), LONGEST_DAYS[kind]];
  if (seconds > days * UNITS.days) {
    throw invalid("ttlSeconds", `The limit is ${days} days. To watch for longer, renew it before it ends.`);
  }
  return seconds;
}

function check(watch) {
  const result = el("div", { "aria-live": "polite" });
  tell(watch.name, result);
  return showWhenDone(result, "Checking…", post(watch, "check"), checkReport);
}

async function pause(watch) {
  if (await attempt(post(watch, "pause"))) toast(`Paused ${watch.name}.`);
}

async function resume(watch) {
  if (await attempt(post(watch, "resume"))) toast(`Resumed ${watch.name}.`);
}

async function renew(watch) {
  const [left, days] = [secondsUntil(watch.expiresAt), LONGEST_DAYS[watch.kind]];
  const hint = `Counted from now. It replaces the ${duration(left, 2)} that is left. At most ${days} days.`;
  const shorten = checkbox("Shorten it", "shorten");
  shorten.hidden = true;
  const renewed = await ask({
    title: `Renew ${watch.name}`,
    body: [durationField("Time left", "ttlSeconds", days * UNITS.days, hint), shorten],
    verb: "Renew",
    async act(given) {
      const ttlSeconds = lifetimeIn(given, watch.kind);
      if (ttlSeconds < left - UNITS.minutes && !given.shorten) {
        shorten.hidden = false;
        throw invalid("ttlSeconds", "That is less than it has now. Give more, or tick “Shorten it”.");
      }
      return post(watch, "renew", { ttlSeconds });
    },
  });
  if (renewed) toast(`Renewed ${watch.name}.`);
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
  if (!stopped) return;
  if (stopped.status === "cancelled") return toast(`Stopped ${watch.name}.`);
  const isScriptDone = watch.source === "script" && stopped.status === "done";
  const what = isScriptDone ? "had already stopped itself" : ALREADY_ENDED[stopped.status];
  toast(`${watch.name} ${what}, so there was nothing to stop.`, "warn");
}

/** `changed` is called after each action. Pause and Resume share a key, so that the focus stays when they swap. */
export function actionButtons(watch, changed) {
  if (!isLive(watch)) return [];
  const action = (key, label, picture, act) => {
    const onclick = async (event) => {
      // The second click of a double-click may land on a button that has just moved under the pointer.
      if (event.detail > 1 || busy.has(`${key} ${watch.ref}`)) return;
      busy.add(`${key} ${watch.ref}`);
      await act(watch).finally(() => busy.delete(`${key} ${watch.ref}`));
      changed();
    };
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
      watch.source !== "channel" && action("check", "Check now", "check", check),
      watch.status === "paused"
        ? action("pause", "Resume", "resume", resume)
        : action("pause", "Pause", "pause", pause),
      action("renew", "Renew", "renew", renew),
    ],
    mayStop(watch) && action("stop", "Stop", "stop", stop),
  ];
}
