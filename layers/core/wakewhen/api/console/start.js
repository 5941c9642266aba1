// The form for a new page watch or monitor.

import { call, Refusal } from "./api.js";
import { callout, copyable, el, fill, heading } from "./dom.js";
import { field, form, input, row, submitRow, textarea, values } from "./forms.js";
import { livePreview } from "./preview.js";
import { go, permission, saveSecret, session } from "./session.js";

const withoutBlanks = (request) => Object.fromEntries(Object.entries(request).filter(([, value]) => value !== ""));

function kindTabs(isMonitor) {
  const tab = (href, label, current) => el("a", { href, "aria-current": current && "page" }, label);
  return el("div.segments", tab("#/new", "Page watch", !isMonitor), tab("#/new/monitor", "Monitor", isMonitor));
}

export async function show(root, { name, signal }) {
  const isMonitor = name === "monitor";
  const kind = await import(isMonitor ? "./monitor-form.js" : "./page-form.js");
  const draft = await kind.draft(Math.max(session.identity.minIntervalSeconds, 1), signal);
  const top = isMonitor
    ? heading("New monitor", "A script that reads your tools on a timer, and emits what matters.", kindTabs(true))
    : heading("New page watch", "An address, and what to wait for there.", kindTabs(false));
  const { allowed, why } = permission(draft.tool);
  if (!allowed) return fill(root, top, callout("warn", why));

  const request = (given) =>
    withoutBlanks({
      name: given.name.trim(),
      ...draft.request(given),
      note: given.note,
      parentRunId: given.parentRunId.trim(),
      webhook: given.webhook && { url: given.webhook },
    });

  // The name, note and webhook change nothing that is read, so typing them asks the site nothing.
  const previewRequest = () =>
    node.querySelector(':invalid:not([name="name"], [name="webhook"])')
      ? null
      : withoutBlanks({ name: "preview", ...draft.request(values(node)) });

  async function start(given) {
    const body = request(given);
    const started = await call("POST", draft.route, { body });
    saveSecret(started.ref, started.monitor);
    go(`#/watch/${started.ref}`, { started, request: { label: asJson, body } });
  }

  const asJson = `POST /${draft.route}, or the tool ${draft.tool}`;
  const json = copyable(asJson, "");
  const preview = livePreview(previewRequest, draft.awaited, signal);
  const node = form(
    start,
    el("section.card", el("h2", "What to watch"), draft.what),
    el("aside", preview.node, el("details.card", el("summary", "The same request as JSON, for an agent"), json)),
    el(
      "section.card",
      el("h2", "When, and for how long"),
      draft.when,
      field(
        "Note",
        textarea("note", { rows: 2, maxlength: 1000, spellcheck: "true" }),
        "Comes with every event: what to do when woken.",
      ),
      el(
        "details",
        el("summary", "More options"),
        el(
          "div.stack",
          draft.more,
          row(
            field("Webhook", input("webhook", { type: "url", placeholder: "https://agent.example/wake" })),
            field("Parent run id", input("parentRunId", { maxlength: 256 })),
          ),
        ),
      ),
      submitRow(isMonitor ? "Start the monitor" : "Start the watch"),
    ),
  );

  function adapt() {
    draft.adapt?.();
    try {
      fill(json.querySelector("pre"), JSON.stringify(request(values(node)), null, 2));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(json.querySelector("pre"), error.message);
    }
  }

  node.className = "start";
  node.oninput = node.onchange = (event) => {
    adapt();
    preview.edited(event);
  };
  adapt();
  fill(root, top, node);
}
