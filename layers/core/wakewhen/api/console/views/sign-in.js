// Signing in with a key or a sign-in link. It is also the first thing that a newcomer reads.

import { field, input } from "../components/controls.js";
import { form, submitRow } from "../components/forms.js";
import { call, invalid } from "../lib/api.js";
import { callout, el, fill, heading } from "../lib/dom.js";
import { go, saveKey, session, signOut } from "../lib/session.js";

/** The code in a sign-in link. It works once. */
export const codeIn = (text) => /wkc_\w+/.exec(text)?.[0];

/** Sign in with a key, or with text that holds a code. If it is refused, the current user stays signed in. */
export async function signIn(text) {
  const code = codeIn(text);
  const { key } = code ? await call("POST", "v1/sessions", { body: { code }, key: null }) : { key: text.trim() };
  const identity = await call("GET", "v1/whoami", { key });
  signOut();
  saveKey(key);
  session.identity = identity;
}

async function submit(given) {
  await signIn(given.key).catch((error) => {
    throw error.code === "unauthenticated" ? invalid("key", error.message) : error;
  });
  go();
}

export function showSignIn(root) {
  const key = input("key", { type: "password", required: true, "data-first": true, placeholder: "wk_…" });
  const hint = "A sign-in link will do too. It is kept in this tab until you close it or sign out.";
  const way = (when, ...how) => el("li", el("b", when), how);
  root.classList.add("narrow");
  fill(
    root,
    heading(
      "Sign in",
      "wakewhen checks a page or runs a script on a timer, and wakes an agent only when something happened. Here you start watches, see what they found, and learn why one is quiet.",
    ),
    session.signOutReason && callout("bad", session.signOutReason),
    el("section.card", form(submit, field("Key", key, hint), submitRow("Sign in"))),
    el("h2", "No key yet?"),
    el(
      "ul.ways",
      way("On your own machine, ", el("code", "wakewhen console"), " prints a link that signs you in."),
      way("On a new AWS stack, ", el("code", "wakewhen org create NAME --stack STACK"), " prints the first key."),
      way("In a team, ", "ask an admin to issue you one."),
      way("With a watch’s secret, ", "you can ", el("a", { href: "#/events" }, "read its events"), " without a key."),
    ),
  );
  session.signOutReason = "";
}
