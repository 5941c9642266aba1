// The frame around every view, and which view an address shows.

import { call, Refusal } from "./api.js";
import { button, callout, el, fill, heading } from "./dom.js";
import { go, isAdmin, savedKey, saveKey, session, signOut, takeCodeFromAddress } from "./session.js";

// A view's module exports `show(root, {name, signal, handover})`. The signal is aborted when the user leaves it.
// A control marked `data-first` takes the focus.
const VIEWS = {
  "": { file: "list", label: "Watches" },
  new: { file: "start", under: "" },
  watch: { file: "watch", under: "", open: true },
  events: { file: "secret", label: "Events", open: true },
  credentials: { file: "credentials", label: "Credentials" },
  apps: { file: "apps", label: "Apps" },
  keys: { file: "keys", label: "Keys", admins: true },
  policies: { file: "policies", label: "Policies", admins: true },
  audit: { file: "audit", label: "Audit", admins: true },
};

const main = document.querySelector("main");
let visit;

/** Trade a sign-in link's code, which works once, for this tab's key. */
async function openSession(code) {
  signOut();
  try {
    saveKey((await call("POST", "v1/sessions", { body: { code } })).key);
  } catch (error) {
    signOut(error.message);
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

function drawFrame(current) {
  const { identity } = session;
  const tab = (place, label) => el("a", { href: `#/${place}`, "aria-current": place === current && "page" }, label);
  const tabs = Object.entries(VIEWS).filter(([, view]) => view.label && (isAdmin() || !view.admins));
  const nav = document.querySelector("nav");
  fill(
    nav,
    identity ? tabs.map(([place, view]) => tab(place, view.label)) : [tab("", "Sign in"), tab("events", "Events")],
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

async function show(handover) {
  const code = takeCodeFromAddress();
  if (code) await openSession(code);
  const isFirst = !visit;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const [, asked = "", name = ""] = location.hash.split("/");
  const place = Object.hasOwn(VIEWS, asked) ? asked : "";
  const view = VIEWS[place];
  const root = el("div.view");
  main.ariaBusy = "true";
  try {
    await identify(signal);
    const module = await import(`./${session.identity || view.open ? view.file : "sign-in"}.js`).catch(() => {
      throw new Refusal({
        code: "unavailable",
        message: "This view could not be loaded. Check that the service is running.",
      });
    });
    signal.throwIfAborted();
    await module.show(root, { name, signal, handover });
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Refusal)) throw error;
    fill(
      root,
      heading(
        view.label ?? "Watches",
        "",
        button("Try again", () => location.reload()),
      ),
      callout("bad", error.message),
    );
  }
  if (signal.aborted) return;
  drawFrame(session.identity || !view.open ? (view.under ?? place) : "events");
  fill(main, root);
  main.ariaBusy = null;
  scrollTo(0, 0);
  (root.querySelector("[data-first]") ?? (isFirst ? null : main))?.focus({ preventScroll: true });
}

document.getElementById("skip").onclick = () => main.focus();
addEventListener("hashchange", () => show());
addEventListener("go", (event) => show(event.detail));
show();
