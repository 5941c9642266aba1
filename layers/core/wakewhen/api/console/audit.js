// The audit log, newest first.

import { call, path } from "./api.js";
import { attempt } from "./dialogs.js";
import { badge, button, el, fill, heading, patch, table } from "./dom.js";
import { go } from "./session.js";
import { exact } from "./times.js";

const target = (name) => (/^m-[0-9a-f]{8}$/.test(name) ? el("a", { href: `#/watch/${name}` }, name) : (name ?? "–"));

const COLUMNS = {
  Action: (record) => [el("b", record.action), record.detail && el("p.source", record.detail)],
  Outcome: (record) => badge(record.outcome, record.outcome === "denied" ? "bad" : "quiet"),
  Target: (record) => target(record.target),
  By: (record) => [
    record.user,
    el(
      "p.source",
      record.monitor ? ["monitor ", target(record.monitor)] : [record.keyId, record.app && ` · ${record.app}`],
    ),
  ],
  Time: (record) => el("time", { datetime: record.time }, exact(record.time)),
};

export async function show(root, { signal }) {
  const records = [];
  const log = el("div.stack");

  async function load(cursor) {
    const page = await call("GET", path`v1/audit?limit=50&cursor=${cursor}`, { signal });
    records.push(...page.records);
    const older = button("Show older records", async () => {
      if (log.ariaBusy) return;
      log.ariaBusy = "true";
      await attempt(load(page.nextCursor));
      log.ariaBusy = null;
    });
    patch(
      log,
      records.length ? el("div.card", table(COLUMNS, records)) : el("p.card.empty", "Nothing is recorded."),
      page.nextCursor && el("div.buttons", older),
    );
  }

  await load("");
  const lead = "Starts, stops, tool calls, denials and admins’ changes. Arguments and results are never recorded.";
  fill(
    root,
    heading(
      "Audit log",
      lead,
      button("Refresh", () => go()),
    ),
    log,
  );
}
