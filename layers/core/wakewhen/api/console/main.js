// Shows the view that the address names, inside the header and navigation.

import { toast } from "./components/dialogs.js";
import { call, Refusal } from "./lib/api.js";
import { button, callout, el, fill, heading } from "./lib/dom.js";
import { go, isAdmin, recall, remember, savedKey, session, signOut } from "./lib/session.js";
import { showApps } from "./views/apps.js";
import { showAudit } from "./views/audit.js";
import { showAuthorization } from "./views/authorize.js";
import { showCredentials } from "./views/credentials.js";
import { showDestinations } from "./views/destinations.js";
import { showEvents } from "./views/events.js";
import { showGrants } from "./views/grants.js";
import { showHome } from "./views/home.js";
import { showKeys } from "./views/keys.js";
import { showPolicies } from "./views/policies.js";
import { codeIn, showSignIn, signIn } from "./views/sign-in.js";
import { showEdit, showNew } from "./views/watch-form/load.js";
import { showWatch } from "./views/watch.js";

// For the address `#/slug/name?query`, the view's `show(root, {name, query, signal})` fills `root`. The signal is
// aborted when the user leaves. A view with a `label` has a tab, and a public one needs no key.
const VIEWS = {
  "": { show: showHome, label: "Watches" },
  new: { show: showNew, tab: "" },
  edit: { show: showEdit, tab: "" },
  watch: { show: showWatch, tab: "", isPublic: true },
  events: { show: showEvents, label: "Events", isPublic: true },
  destinations: { show: showDestinations, label: "Destinations" },
  credentials: { show: showCredentials, label: "Credentials" },
  apps: { show: showApps, label: "Apps" },
  grants: { show: showGrants, label: "Grants" },
  authorize: { show: showAuthorization, tab: "grants" },
  keys: { show: showKeys, label: "Keys", isForAdmins: true },
  policies: { show: showPolicies, label: "Policies", isForAdmins: true },
  audit: { show: showAudit, label: "Audit", isForAdmins: true },
};

const main = document.querySelector("main");
let visit;

/** If the address is a sign-in link, use its code and go on to the view that asked for a sign-in. */
async function followSignInLink() {
  const code = codeIn(location.hash);
  if (!code) return;
  history.replaceState(null, "", recall("wanted") ?? "#/");
  try {
    await signIn(code);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (savedKey()) toast(error.message, "bad");
    else signOut(error.message);
  }
}

async function identify(signal) {
  if (session.identity || !savedKey()) return;
  try {
    session.identity = await call("GET", "v1/whoami", { signal });
  } catch (error) {
    if (error.code !== "unauthenticated") throw error;
    signOut(error.message);
  }
}

function drawHeader(current) {
  const { identity } = session;
  const tab = (slug, label) => el("a", { href: `#/${slug}`, "aria-current": slug === current && "page" }, label);
  const tabs = Object.entries(VIEWS).filter(([, view]) => view.label && (isAdmin() || !view.isForAdmins));
  fill(
    document.querySelector("nav"),
    identity ? tabs.map(([slug, view]) => tab(slug, view.label)) : [tab("", "Sign in"), tab("events", "Events")],
  );
  const leave = () => {
    signOut();
    go("#/");
  };
  fill(
    document.getElementById("account"),
    identity && [el("span", el("b", identity.key.user), ` · ${identity.org.name}`), button("Sign out", leave, "small")],
  );
}

async function show() {
  await followSignInLink();
  const isFirst = !visit;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const [route, query] = location.hash.split("?");
  const [, asked = "", name = ""] = route.split("/");
  const slug = Object.hasOwn(VIEWS, asked) ? asked : "";
  const view = VIEWS[slug];
  const root = el("div.view");
  main.ariaBusy = "true";
  try {
    await identify(signal);
    const isAllowed = session.identity || view.isPublic;
    remember("wanted", isAllowed ? null : `#/${location.hash.slice(2)}`);
    await (isAllowed ? view.show : showSignIn)(root, { name, query: new URLSearchParams(query), signal });
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Refusal)) throw error;
    const retry = button("Try again", () => go());
    fill(root, heading(view.label ?? "Something went wrong", "", retry), callout("bad", error.message));
  }
  if (signal.aborted) return;
  drawHeader(session.identity ? (view.tab ?? slug) : view.isPublic ? "events" : "");
  fill(main, root);
  main.ariaBusy = null;
  scrollTo(0, 0);
  (root.querySelector("[data-first]") ?? (isFirst ? null : main))?.focus({ preventScroll: true });
}

document.getElementById("skip").onclick = () => main.focus();
addEventListener("hashchange", show);
addEventListener("go", show);
show();
