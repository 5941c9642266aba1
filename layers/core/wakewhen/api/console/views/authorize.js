// Approving or denying an MCP client that is signing in by OAuth.

import { showWhenDone } from "../components/dialogs.js";
import { call, path } from "../lib/api.js";
import { button, callout, el, facts, fill, heading } from "../lib/dom.js";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

function recipient(redirectUri) {
  const { protocol, hostname, host } = new URL(redirectUri);
  return /^https?:$/.test(protocol) && !LOOPBACK.includes(hostname) ? host : "a program on this computer";
}

export async function showAuthorization(root, { name: request, signal }) {
  const { client, app, redirectUri, user } = await call("GET", path`v1/authorizations/${request}`, { signal });
  const choice = el("div.buttons");
  const outcome = el("div");
  const answer = (verb) => async () => {
    choice.hidden = true;
    await showWhenDone(outcome, "Answering…", call("POST", path`v1/authorizations/${request}/${verb}`), (reply) => {
      location.assign(reply.redirectUrl);
      choice.remove();
      return el("p", "The client has your answer. You can close this tab.");
    });
    choice.hidden = false;
  };
  fill(choice, button("Approve", answer("approve"), "primary"), button("Deny", answer("deny")));
  root.classList.add("narrow");
  fill(
    root,
    heading("Let this client use wakewhen?"),
    el(
      "section.card",
      el(
        "div",
        el("p.muted", "Access goes to"),
        el("p.recipient", recipient(redirectUri)),
        el("p.source", redirectUri),
      ),
      facts(
        [
          ["Calls itself", [el("b", client.name), el("span.muted", " (its own claim)")]],
          ["Published by", client.publishedBy ?? "Not verified"],
          ["Acts as", [el("b", user), ", through the client app ", el("b", app), ", and never as an admin"]],
        ],
        "record",
      ),
      el("p", "It can start, change and stop your watches, and read their events, until you revoke it under Grants."),
      callout("warn", "Approve only if you started this sign-in yourself, just now."),
      outcome,
      choice,
    ),
  );
}
