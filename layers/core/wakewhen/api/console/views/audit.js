// The audit log, newest first, and its filters.

import { field, input, row, select } from "../components/controls.js";
import { attempt } from "../components/dialogs.js";
import { form, submitRow } from "../components/forms.js";
import { call } from "../lib/api.js";
import { badge, button, el, fill, heading, patch, table } from "../lib/dom.js";
import { isRef } from "../lib/session.js";
import { exact } from "../lib/times.js";
import { credentialName, listCredentials } from "./credentials.js";

const PAGE_SIZE = 50;

function columns(credentials) {
  const target = (name) => (isRef(name) ? el("a", { href: `#/watch/${name}` }, name) : name);
  const named = (text) => text?.replace(/urn:[\w:-]+/g, (urn) => credentialName(credentials, urn));
  return {
    Action: (record) => [el("b", record.action), record.detail && el("p.source", named(record.detail))],
    Outcome: (record) => badge(record.outcome, record.outcome === "denied" ? "bad" : "quiet"),
    Target: (record) => target(named(record.target)) ?? "–",
    By: (record) => [
      record.user,
      el(
        "p.source",
        record.monitor ? ["monitor ", target(record.monitor)] : [record.keyId, record.app && ` · ${record.app}`],
      ),
    ],
    Time: (record) => el("time", { datetime: record.time }, exact(record.time)),
  };
}

const filterFields = (query) =>
  row(
    field("User", input("user", { value: query.get("user") })),
    field("Action", input("action", { value: query.get("action"), placeholder: "policy" })),
    field("Target", input("target", { value: query.get("target") })),
    field("Outcome", select("outcome", { "": "Any", allowed: "Allowed", denied: "Denied" }, query.get("outcome"))),
    field("From", input("since", { type: "date", value: query.get("since") })),
    field("To", input("until", { type: "date", value: query.get("until") })),
  );

/** The API's query for these filters. Dates mean whole days, in the user's time zone. */
function auditQuery(filters, cursor) {
  const query = new URLSearchParams([...filters, ["limit", PAGE_SIZE], ["cursor", cursor]]);
  for (const [name, time] of Object.entries({ since: "00:00:00", until: "23:59:59.999" })) {
    const moment = new Date(`${query.get(name)}T${time}`).toJSON();
    if (moment) query.set(name, moment);
  }
  return query;
}

export async function showAudit(root, { query, signal }) {
  const shown = columns(await listCredentials(signal));
  const log = el("div.stack");

  async function load(filters, earlier = [], cursor = "") {
    const { records, nextCursor } = await call("GET", `v1/audit?${auditQuery(filters, cursor)}`, { signal });
    const all = [...earlier, ...records];
    const older = button("Show older records", async () => {
      if (log.ariaBusy) return;
      log.ariaBusy = "true";
      await attempt(load(filters, all, nextCursor));
      log.ariaBusy = null;
    });
    patch(
      log,
      all.length
        ? el("div.card", table(shown, all))
        : el("p.card.empty", nextCursor ? "No recent record matches." : "No record matches."),
      nextCursor && el("div.buttons", older),
    );
  }

  async function filter(given) {
    const filters = new URLSearchParams(Object.entries(given).filter(([, value]) => value));
    await load(filters);
    history.replaceState(null, "", filters.size ? `#/audit?${filters}` : "#/audit");
  }

  await load(query);
  const lead = "Starts, stops, tool calls, denials and admins’ changes. Arguments and results are never recorded.";
  fill(
    root,
    heading("Audit log", lead),
    el("div.card.audit-filters", form(filter, filterFields(query), submitRow("Show records"))),
    log,
  );
}
