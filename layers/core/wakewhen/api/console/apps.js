// The MCP servers that monitors may call, and the credential that each is called with.

import { call, path } from "./api.js";
import { credentialField, listCredentials } from "./credentials.js";
import { ask } from "./dialogs.js";
import { chips, el, fill, heading } from "./dom.js";
import { field, input, lines, textarea } from "./forms.js";
import { askToDelete, recordTable } from "./records.js";
import { isAdmin, permission } from "./session.js";
import { toolSearch } from "./tools.js";

function edit(app, credentials) {
  // Saving a masked address would replace the secret in it with the mask.
  const isMasked = app?.url.includes("***");
  const url = input("url", {
    type: "url",
    required: true,
    value: !isMasked && app?.url,
    placeholder: isMasked ? app.url : "https://tracker.example/mcp",
  });
  return ask({
    title: app ? `Edit ${app.name}` : "Register an app",
    body: [
      !app &&
        field("Name", input("name", { required: true, placeholder: "tracker" }), "Scripts call it as tools.NAME."),
      field("MCP server address", url, isMasked && "It holds a secret that is not shown, so give it again."),
      credentialField(
        "Shared credential",
        "sharedCredential",
        credentials,
        app?.sharedCredential,
        "For users who have not chosen their own.",
      ),
      field(
        "Read-only tools",
        textarea("readOnlyTools", { rows: 2 }, app?.readOnlyTools.join("\n")),
        "Tools that only read, but that the server does not mark so. One a line.",
      ),
    ],
    verb: "Save",
    act: ({ name = app.name, url, sharedCredential, readOnlyTools }) =>
      call("PUT", path`v1/apps/${name}`, {
        body: { url, sharedCredential: sharedCredential || null, readOnlyTools: lines(readOnlyTools) },
      }),
  });
}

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

const remove = ({ name }) =>
  askToDelete(`Remove ${name}?`, "Every monitor that has used it is cancelled.", path`v1/apps/${name}`, "Remove it");

export async function show(root, { signal }) {
  const credentials = await listCredentials(signal);
  const named = (urn) => (urn ? (credentials.find((each) => each.urn === urn)?.name ?? urn) : "–");
  const apps = await recordTable({
    load: async () => (await call("GET", "v1/apps", { signal })).apps,
    nameOf: (app) => app.name,
    columns: {
      App: (app) => [el("b", app.name), el("p.source", app.url)],
      "Shared credential": (app) => named(app.sharedCredential),
      "Your credential": (app) => named(app.credential),
      "Also read-only": (app) => (app.readOnlyTools.length ? chips(app.readOnlyTools) : "–"),
    },
    actions: (app) => ({
      "Your credential": () => chooseCredential(app, credentials),
      Edit: isAdmin() && (() => edit(app, credentials)),
      Remove: isAdmin() && (() => remove(app)),
    }),
    empty: `No app is registered${isAdmin() ? "" : ", which an admin can do"}. Scripts can still fetch pages with tools.web.get.`,
  });
  fill(
    root,
    heading(
      "Apps",
      "The MCP servers whose tools monitors may call.",
      isAdmin() && apps.addButton("Register an app", () => edit(null, credentials)),
    ),
    apps.node,
    permission("search_tools").allowed && el("section.card", el("h2", "Tools you may use"), toolSearch()),
  );
}
