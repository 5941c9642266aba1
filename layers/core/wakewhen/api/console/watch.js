// One watch: how it is doing, for a key that may see it, and its events, for whoever has its secret.

import { actionButtons, mayUpdate, post } from "./actions.js";
import { call, keepFresh, path } from "./api.js";
import { ask } from "./dialogs.js";
import { button, callout, chips, el, facts, fill, heading, link, patch } from "./dom.js";
import { feed } from "./feed.js";
import { FIGURES, remarks, statusBadge } from "./health.js";
import { secretForm } from "./secret.js";
import { go, isOwn, savedSecret, saveSecret, session } from "./session.js";
import { startedPanel } from "./started.js";
import { duration, relative } from "./times.js";

function overview(watch) {
  const pairs = [
    ["Status", statusBadge(watch)],
    ...Object.entries(FIGURES).map(([name, figure]) => [name, figure(watch)]),
    ["Every", duration(watch.intervalSeconds, 2)],
    ["Started", relative(watch.createdAt)],
  ];
  return el("section.card.overview", { "aria-label": "Overview" }, facts(pairs), remarks(watch));
}

async function rotate(watch) {
  const started = await ask({
    title: "Replace the secret?",
    body: el(
      "p",
      "The old secret stops working at once, so an agent that is waiting with it will not be woken. The events are kept.",
    ),
    verb: "Replace it",
    danger: true,
    act: () => post(watch, "rotate"),
  });
  if (!started) return;
  saveSecret(watch.ref, started.monitor);
  go(`#/watch/${watch.ref}`, { started });
}

function locked(watch, rotation) {
  const whose = !watch || isOwn(watch) ? "was shown when it started" : `${watch.user} was given when it started`;
  return el(
    "section.card.locked",
    el("h2", "Events"),
    el("p.muted", `They open only to the watch’s secret, which ${whose}.`),
    secretForm(false, rotation),
  );
}

export async function show(root, { name: ref, signal, handover }) {
  const top = el("div.stack");
  const problem = el("div.problem");
  const health = el("div");
  const secret = savedSecret(ref);
  let watch, refresh;

  async function load(current) {
    watch = await call("GET", path`v1/watches/${ref}`, { signal: current });
    const source = watch.kind === "page" ? link(watch.pageUrl) : ["Monitor ", chips(watch.toolsUsed)];
    patch(
      top,
      heading(
        watch.name,
        [el("code", ref), " ", source],
        actionButtons(watch, () => refresh()),
      ),
    );
    patch(health, overview(watch));
    fill(problem);
  }

  if (!/^m-[0-9a-f]{8}$/.test(ref)) return location.replace("#/");
  fill(top, heading(ref));
  if (session.identity) {
    await new Promise((loaded) => {
      refresh = keepFresh(
        signal,
        (current) => load(current).then(loaded),
        (error) => {
          // A secret opens the events of a watch that this key cannot see.
          if (watch || !secret) patch(problem, callout("bad", error.message));
          loaded();
        },
      );
    });
  }

  const rotation =
    watch && mayUpdate(watch) && button("Replace the secret", () => rotate(watch), secret ? "small" : "plain");
  const arrived = (event) => (watch ? refresh() : event && patch(top, heading(event.name, el("code", ref))));
  const events = secret ? feed({ ref, secret, watch, signal, arrived, rotation }) : locked(watch, rotation);
  fill(root, top, problem, handover && startedPanel(handover), health, events);
}
