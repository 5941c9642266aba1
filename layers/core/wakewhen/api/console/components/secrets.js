// A watch's secrets: showing new ones until the user has saved them, and asking for the one that opens its events.

import { invalid, waitForEvents } from "../lib/api.js";
import { button, copyable, el, fill } from "../lib/dom.js";
import { findSecret, go, recall, remember, saveSecret } from "../lib/session.js";
import { field, input, segments } from "./controls.js";
import { form, submitRow } from "./forms.js";

const SHELLS = { curl: "curl", wget: "wget", powershell: "PowerShell" };
const LABELS = {
  postUrl: "Address to post to",
  signingSecret: "Secret that signs the posts",
  webhookSecret: "Webhook signing secret",
  monitor: "Secret",
};

/** Keep the secrets in the reply to a start, an edit or a rotation, for the watch's page to show. */
export function keepNewSecrets(ref, reply) {
  if (reply.monitor) saveSecret(ref, reply.monitor);
  if (Object.keys(LABELS).some((name) => reply[name])) {
    remember(`new secrets ${ref}`, { ...recall(`new secrets ${ref}`), ...reply });
  }
}

function waitCommand(commands) {
  const command = el("div");
  const choose = (shell) => fill(command, copyable("Wait for its events in a terminal", commands[shell]));
  choose("curl");
  return el(
    "details",
    el("summary", "A command that waits"),
    el("div.stack", command, el("div", segments("Command", SHELLS, "curl", choose))),
  );
}

export function newSecretsPanel(ref) {
  const reply = recall(`new secrets ${ref}`);
  if (!reply) return null;
  const dismiss = () => {
    remember(`new secrets ${ref}`, null);
    panel.closest("main").focus({ preventScroll: true });
    panel.remove();
  };
  const purpose =
    "The secret lets an agent or a script wait for this watch’s events. You can read them here without it.";
  const panel = el(
    "section.card.new-secrets",
    el("div.spread", el("h2", "Copy what you need: it is shown only now"), button("Done", dismiss, "primary")),
    reply.monitor && el("p.muted", purpose),
    Object.entries(LABELS).map(([name, label]) => reply[name] && copyable(label, reply[name])),
    reply.wait && waitCommand(reply.wait),
  );
  return panel;
}

async function openEvents(given) {
  const found = findSecret(given.secret);
  if (!found) throw invalid("secret", "A secret is mon_ and 40 letters and digits. Copy all of it.");
  await waitForEvents(found.secret, 0, 0);
  saveSecret(found.ref, found.secret);
  go(`#/watch/${found.ref}`);
}

export function secretForm(takesFocus) {
  const secret = input("secret", { type: "password", required: true, "data-first": takesFocus, placeholder: "mon_…" });
  const hint = "Its wait address or command will do too. It is kept in this tab only.";
  return form(openEvents, field("Secret", secret, hint), submitRow("Show its events"));
}
