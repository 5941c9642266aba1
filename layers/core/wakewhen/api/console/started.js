// What is shown once, after a start or a rotation: the secret, and the commands that wait with it.

import { button, copyable, el, fill } from "./dom.js";
import { segments } from "./forms.js";
import { checkReport } from "./report.js";

const SHELLS = { curl: "curl", wget: "wget", powershell: "PowerShell" };

export function startedPanel({ started, request }) {
  const command = el("div");
  const choose = (shell) => fill(command, copyable("Wait for its events in a terminal", started.wait[shell]));
  choose("curl");
  const dismiss = () => {
    panel.closest("main").focus({ preventScroll: true });
    panel.remove();
  };
  const panel = el(
    "section.card.once",
    el(
      "div",
      el("h2", "Save the secret: it is shown only now"),
      el("p.muted", "It is the only key to this watch’s events. Give it to whoever should be woken."),
    ),
    el(
      "div.halves",
      el(
        "div.stack",
        copyable("Secret", started.monitor),
        started.webhookSecret && copyable("Webhook signing secret", started.webhookSecret),
        command,
        el("div", segments("Command", SHELLS, "curl", choose)),
      ),
      started.firstCheck &&
        el(
          "div.stack",
          el("div", el("h3", "First check"), checkReport(started.firstCheck)),
          copyable(request.label, JSON.stringify(request.body, null, 2)),
        ),
    ),
    el("div.buttons", button("I have saved it", dismiss, "primary")),
  );
  return panel;
}
