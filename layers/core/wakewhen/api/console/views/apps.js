// The MCP servers that monitors may call, and how the user signs in to each.

import { credentialField, field, input, lines, row, textarea } from "../components/controls.js";
import { ask, attempt, toast } from "../components/dialogs.js";
import { askToDelete, askToDeleteAfterDryRun, putAfterAsking } from "../components/dry-run.js";
import { recordTable } from "../components/records.js";
import { toolSearch } from "../components/tool-search.js";
import { call, path } from "../lib/api.js";
import { badge, chips, el, fill, heading, isWebAddress } from "../lib/dom.js";
import { isAdmin, permission } from "../lib/session.js";
import { credentialName, listCredentials } from "./credentials.js";

const readOnlyField = (app) =>
  field(
    "Read-only tools",
    textarea("readOnlyTools", { rows: 2 }, app?.readOnlyTools.join("\n")),
    "Tools that only read, but that the server does not mark as read-only. One per line.",
  );
const toolsIn = (text) => lines(text.replaceAll(",", "\n"));

const oauthClientFields = () =>
  el(
    "details",
    el("summary", "An OAuth client of your own"),
    el(
      "div.stack",
      el("p.hint", "Only for an app that does not let clients register themselves."),
      field("Issuer", input("oauthClient.issuer", { type: "url", placeholder: "https://login.example" })),
      row(
        field("Client id", input("oauthClient.clientId")),
        field("Client secret", input("oauthClient.clientSecret", { type: "password", autocomplete: "new-password" })),
      ),
    ),
  );

function oauthClientIn(given) {
  const parts = ["issuer", "clientId", "clientSecret"].map((name) => [name, given[`oauthClient.${name}`] || null]);
  return parts.some(([, value]) => value) ? Object.fromEntries(parts) : null;
}

function edit(app, credentials) {
  // Saving a masked address would replace the secret in it with the mask.
  const isMasked = app?.url.includes("***");
  const url = input("url", {
    type: "url",
    required: true,
    value: !isMasked && app?.url,
    placeholder: isMasked ? app.url : "https://tracker.example/mcp",
  });
  const name = input("name", {
    required: true,
    placeholder: "tracker",
    maxlength: 64,
    pattern: "[A-Za-z][\\w\\-]*",
    title: "Start with a letter, and use only letters, digits, - and _, such as my-tracker.",
  });
  const sharedHint = "For users who have neither signed in nor chosen their own.";
  return ask({
    title: app ? `Edit ${app.name}` : "Register an app",
    body: [
      !app && field("Name", name, "Scripts call it as tools.NAME."),
      field("MCP server address", url, isMasked && "It holds a secret that is not shown, so give it again."),
      credentialField("Shared credential", "sharedCredential", credentials, app?.sharedCredential, sharedHint),
      readOnlyField(app),
      oauthClientFields(),
    ],
    verb: "Save",
    act: (given) =>
      putAfterAsking(path`v1/apps/${given.name ?? app.name}`, {
        url: given.url,
        sharedCredential: given.sharedCredential || null,
        readOnlyTools: toolsIn(given.readOnlyTools),
        oauthClient: oauthClientIn(given),
      }),
  });
}

/** Edit a stdio server. Its read-only tools are all that the API can change. */
const editReadOnlyTools = (app) =>
  ask({
    title: `Edit ${app.name}`,
    body: readOnlyField(app),
    verb: "Save",
    act: (given) =>
      call("PUT", path`v1/apps/${app.name}/read-only-tools`, { body: { readOnlyTools: toolsIn(given.readOnlyTools) } }),
  });

const chooseCredential = (app, credentials) =>
  ask({
    title: `Your credential for ${app.name}`,
    body: credentialField(
      "Credential",
      "urn",
      credentials,
      app.credential,
      "Your monitors call the app with it. With none, they use the shared one.",
    ),
    verb: "Save",
    act: ({ urn }) => call(urn ? "PUT" : "DELETE", path`v1/apps/${app.name}/credential`, urn ? { body: { urn } } : {}),
  });

/** The app's page opens in this tab, because the key that finishes the sign-in is kept only here. */
async function beginSignIn({ name }) {
  const login = await attempt(call("POST", path`v1/apps/${name}/login`, { body: {} }));
  if (isWebAddress(login?.url)) location.assign(login.url);
  else if (login) toast(`The sign-in page that ${name} gave is not a web address.`, "bad");
}

async function finishSignIn(name, callbackUrl) {
  history.replaceState(null, "", "#/apps");
  const app = await attempt(call("POST", path`v1/apps/${name}/login/finish`, { body: { callbackUrl } }));
  if (app) toast(`You are signed in to ${app.name}.`);
}

const signOutOf = ({ name }) =>
  askToDelete(
    `Sign out of ${name}?`,
    "Your monitors that call it will fail until you sign in again, unless it has a shared credential.",
    path`v1/apps/${name}/credential`,
    "Sign out",
  );

const remove = ({ name }) =>
  askToDeleteAfterDryRun(`Remove ${name}?`, "Nobody can then call its tools.", path`v1/apps/${name}`, "Remove it");

export async function showApps(root, { name, query, signal }) {
  if (query.has("url")) await finishSignIn(name, query.get("url"));
  const credentials = await listCredentials(signal);
  const named = (urn) => (urn ? credentialName(credentials, urn) : "–");
  const apps = await recordTable({
    load: async () => (await call("GET", "v1/apps", { signal })).apps,
    nameOf: (app) => app.name,
    columns: {
      App: (app) => [el("b", app.name), el("p.source", app.url ?? `Runs ${app.command} on the service’s machine`)],
      "Your access": (app) => (app.signedIn ? badge("signed in", "good") : named(app.credential)),
      "Shared credential": (app) => named(app.sharedCredential),
      "Also read-only": (app) => (app.readOnlyTools.length ? chips(app.readOnlyTools) : "–"),
    },
    actions: (app) => ({
      "Sign in": app.url && (() => beginSignIn(app)),
      "Sign out": app.signedIn && (() => signOutOf(app)),
      "Your credential": app.url && !app.signedIn && (() => chooseCredential(app, credentials)),
      Edit: isAdmin() && (() => (app.url ? edit(app, credentials) : editReadOnlyTools(app))),
      Remove: isAdmin() && (() => remove(app)),
    }),
    empty: `No app is registered.${isAdmin() ? "" : " An admin can register one."} Scripts can still fetch pages with tools.web.get.`,
  });
  const register = isAdmin() && apps.addButton("Register an app", () => edit(null, credentials));
  fill(
    root,
    heading("Apps", "The MCP servers whose tools monitors may call.", register),
    apps.node,
    permission("search_tools").allowed &&
      el("section.card", el("h2", "Tools you may use"), toolSearch({ allowed: () => attempt(apps.reload()) })),
  );
}
