// Signing in, which is also the first thing that a newcomer reads.

import { call } from "./api.js";
import { callout, el, fill, heading } from "./dom.js";
import { field, form, input, submitRow } from "./forms.js";
import { go, saveKey, session } from "./session.js";

async function signIn(given) {
  const key = given.key.trim();
  session.identity = await call("GET", "v1/whoami", { key });
  saveKey(key);
  go();
}

export function show(root) {
  const key = input("key", { type: "password", required: true, "data-first": true, placeholder: "wk_…" });
  root.classList.add("narrow");
  fill(
    root,
    heading(
      "Sign in",
      "wakewhen checks a page or runs a script on a timer, and wakes an agent only when something happened. Here you see what is being watched, why it is quiet, and how to stop it.",
    ),
    session.farewell && callout("bad", session.farewell),
    el(
      "section.card",
      form(signIn, field("Key", key, "It is kept in this tab until you close it or sign out."), submitRow("Sign in")),
    ),
    el("h2", "No key yet?"),
    el(
      "ul.ways",
      el("li", el("b", "On your own machine, "), el("code", "wakewhen console"), " prints a link that signs you in."),
      el(
        "li",
        el("b", "On a new AWS stack, "),
        el("code", "wakewhen org create NAME --stack STACK"),
        " prints the first key.",
      ),
      el("li", el("b", "In a team, "), "ask an admin to issue you one."),
      el(
        "li",
        el("b", "With a watch’s secret, "),
        "you can ",
        el("a", { href: "#/events" }, "read its events"),
        " without a key.",
      ),
    ),
  );
  session.farewell = "";
}
