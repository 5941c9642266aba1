// One watch: how it is doing and, for its owner, its conditions, history and events.

import { actionButtons, mayUpdate, post } from "../components/actions.js";
import { eventCharts, readingCharts } from "../components/chart.js";
import { ask } from "../components/dialogs.js";
import { eventFeed } from "../components/event-feed.js";
import { FIGURES, isLive, remarks, sourceWords, statusBadge } from "../components/health.js";
import { readings, showValue } from "../components/report.js";
import { keepNewSecrets, newSecretsPanel, secretForm } from "../components/secrets.js";
import { call, keepFresh, path } from "../lib/api.js";
import {
  button,
  callout,
  chips,
  codeBlock,
  count,
  el,
  facts,
  fill,
  heading,
  icon,
  link,
  patch,
  table,
} from "../lib/dom.js";
import { go, isAdmin, isOwn, isRef, savedSecret, session } from "../lib/session.js";
import { duration, exact, relative } from "../lib/times.js";
import { FIRE_POLICIES } from "./watch-form/fields.js";

const ENDINGS = {
  fired: "It fired, and so it ended.",
  stopped: "Its script stopped it.",
  expired: "Its time ran out.",
};

function timing({ source, intervalSeconds, definition }) {
  if (source === "channel") return "On each post";
  const schedule = definition?.schedule;
  return schedule ? [el("code", schedule.cron), ` ${schedule.timeZone}`] : `Every ${duration(intervalSeconds, 2)}`;
}

/** Say who stopped a watch. An admin learns that from the audit log, and the owner from the watch's last event. */
function stoppedBy(watch, events, auditRecord) {
  if (auditRecord) return `${auditRecord.user} stopped it.`;
  if (!watch.definition || (watch.lastSeq && events.at(-1)?.seq !== watch.lastSeq)) return "It was stopped.";
  const last = events.at(-1);
  const isByAnother = last?.kind === "poll.failed" && last.data.error.code === "cancelled";
  return isByAnother ? last.data.error.message : "You stopped it, here or with one of your keys.";
}

function overview(watch, ending) {
  const pairs = [
    ["Status", statusBadge(watch)],
    ...Object.entries(FIGURES).map(([name, figure]) => [name, figure(watch)]),
    ["Checked", timing(watch)],
    ["Started", relative(watch.createdAt)],
  ];
  const setAside = watch.passedOver > 0 && `${count(watch.passedOver, "change")} of the page set aside as noise.`;
  return el(
    "section.card.overview",
    { "aria-label": "Overview" },
    facts(pairs),
    ending && el("p", el("b", ending)),
    isLive(watch) && watch.quiet && el("p", el("b", "Why it is quiet: "), watch.quiet),
    setAside && el("p.hint", setAside),
    remarks(watch),
  );
}

function definitionCard({ definition, readings: latest }) {
  const { script, tool, graphql, mode, firePolicy = "once", cooldownSeconds, note, notify, webhook } = definition;
  const settings = [
    tool && ["Tool", el("code", `${tool.name}(${JSON.stringify(tool.arguments ?? {})})`)],
    latest.length > 1 && ["Needs", mode === "all" ? "All of the conditions" : "Any of the conditions"],
    latest.length > 0 && [
      "Fires",
      [FIRE_POLICIES[firePolicy], cooldownSeconds && ` of ${duration(cooldownSeconds, 2)}`],
    ],
    notify && ["Notifies", chips(notify)],
    webhook && ["Webhook", webhook.url],
    note && ["Note", el("span.verbatim", note)],
  ];
  return el(
    "section.card",
    { "aria-label": "Definition" },
    el("h2", script ? "Script" : "What it waits for"),
    (script || graphql) && codeBlock(script ?? graphql.query),
    !script && (latest.length ? readings(latest) : el("p", "Every post is an event.")),
    facts(settings.filter(Boolean), "record"),
    el("details.quiet-details", el("summary", "As JSON"), codeBlock(JSON.stringify(definition, null, 2))),
  );
}

function historyCard(history) {
  const ids = new Set(history.flatMap((row) => Object.keys(row.values)));
  const cell = (id) => (row) => ((row.values[id] ?? null) === null ? "–" : showValue(row.values[id]));
  const columns = {
    Since: (row) => exact(row.time),
    ...Object.fromEntries([...ids].map((id) => [`“${id}”`, cell(id)])),
  };
  return el(
    "details.card.history",
    el("summary", `History of ${count(history.length, "reading")}`),
    table(columns, history.toReversed()),
  );
}

async function replaceSecret(watch) {
  const text =
    "The old secret stops working at once, so an agent that is waiting with it will not be woken. The events are kept.";
  const started = await ask({
    title: "Replace the secret?",
    body: el("p", text),
    verb: "Replace it",
    danger: true,
    act: () => post(watch, "rotate"),
  });
  if (!started) return;
  keepNewSecrets(watch.ref, started);
  go();
}

function askForSecret(watch) {
  const who = watch && !isOwn(watch) ? `${watch.user} or someone` : "someone";
  return el(
    "section.card.locked",
    el("h2", "Events"),
    el("p.muted", `Only ${who} with the watch’s secret can read them.`),
    secretForm(false),
  );
}

export async function showWatch(root, { name: ref, signal }) {
  if (!isRef(ref)) return location.replace("#/");
  const [top, problem, details] = [el("div.stack"), el("div.problem"), el("div.stack.wide-gap")];
  const secret = savedSecret(ref);
  let watch, refresh, stopRecord;
  let [events, history] = [[], []];

  function draw() {
    const definition = watch?.definition;
    const charts = definition?.conditions ? readingCharts(watch, history, events) : eventCharts(events, watch?.source);
    const plots = el("div.charts", { "data-key": "charts" }, charts);
    if (!watch) {
      const note = events.at(-1)?.note;
      patch(top, heading(events.at(-1)?.name ?? ref, el("code", ref)));
      return patch(details, note && callout("quiet", el("b", "Note "), el("span.verbatim", note)), plots);
    }
    const edit = definition && isLive(watch) && el("a.button", { href: `#/edit/${ref}` }, icon("edit"), "Edit");
    const source = [el("code", ref), " ", watch.pageUrl ? link(watch.pageUrl) : sourceWords(watch)];
    const ending = watch.reason === "cancelled" ? stoppedBy(watch, events, stopRecord) : ENDINGS[watch.reason];
    patch(
      top,
      heading(
        watch.name,
        source,
        edit,
        actionButtons(watch, () => refresh()),
      ),
    );
    patch(
      details,
      overview(watch, ending),
      el("div.halves", definition && definitionCard(watch), plots),
      history.length > 1 && historyCard(history),
    );
  }

  async function load(current) {
    const fresh = await call("GET", path`v1/watches/${ref}`, { signal: current });
    if (fresh.definition?.conditions && fresh.checks !== watch?.checks) {
      history = (await call("GET", path`v1/watches/${ref}/history`, { signal: current })).readings;
    }
    if (fresh.reason === "cancelled" && fresh.reason !== watch?.reason && isAdmin() && !isOwn(fresh)) {
      const route = path`v1/audit?action=watch.stop&outcome=allowed&target=${ref}`;
      stopRecord = (await call("GET", route, { signal: current })).records.at(-1);
    }
    watch = fresh;
    draw();
    fill(problem);
  }

  function arrived(all) {
    events = all;
    draw();
    if (watch) refresh();
  }

  if (session.identity) {
    await new Promise((loaded) => {
      const failed = (error) => {
        // A secret opens the events of a watch that this key cannot see.
        if (watch || !secret) patch(problem, callout("bad", error.message));
        loaded();
      };
      refresh = keepFresh(signal, (current) => load(current).then(loaded), failed);
    });
  }

  const isOwner = Boolean(watch) && mayUpdate(watch);
  const extraButton = isOwner && button("Replace the secret", () => replaceSecret(watch), "small");
  const feed = () => eventFeed({ ref, secret: isOwner ? null : secret, watch, signal, arrived, extraButton });
  draw();
  fill(root, top, problem, newSecretsPanel(ref), details, isOwner || secret ? feed() : askForSecret(watch));
}
