// Storing, replacing and deleting credentials, and choosing one in another form.

import { call, path } from "./api.js";
import { ask } from "./dialogs.js";
import { el, fill, heading } from "./dom.js";
import { checkbox, field, input, reveal, row, select } from "./forms.js";
import { askToDelete, recordTable } from "./records.js";
import { isAdmin, isOwn } from "./session.js";
import { relative } from "./times.js";

const TYPES = { bearer: "Bearer token", basic: "User name and password", header: "Header" };

export const listCredentials = async (signal) => (await call("GET", "v1/credentials", { signal })).credentials;

/** An admin is shown everyone's credentials, but can use only their own and the shared ones. */
export function credentialField(label, name, credentials, chosen, hint) {
  const usable = credentials.filter((each) => each.shared || isOwn(each) || each.urn === chosen);
  const choices = Object.fromEntries(usable.map((each) => [each.urn, `${each.name} (${each.urlPrefix})`]));
  return field(label, select(name, { "": "None", ...choices }, chosen), hint);
}

function secretFields(chosen) {
  const secret = (name, required = true) => input(name, { type: "password", required, autocomplete: "new-password" });
  const type = select("type", TYPES, chosen);
  const fields = {
    bearer: row(field("Token", secret("token"))),
    basic: row(field("User name", input("username")), field("Password", secret("password", false))),
    header: row(
      field("Header name", input("header", { required: true, placeholder: "X-Api-Key" })),
      field("Value", secret("value")),
    ),
  };
  type.onchange = () => Object.entries(fields).forEach(([name, each]) => reveal(each, name === type.value));
  type.onchange();
  return [field("Type", type), Object.values(fields)];
}

const edit = (old) =>
  ask({
    title: old ? `Replace ${old.name}` : "Store a credential",
    body: [
      field("Name", input("name", { required: true, maxlength: 80, value: old?.name })),
      field(
        "Address prefix",
        input("urlPrefix", {
          type: "url",
          required: true,
          value: old?.urlPrefix,
          placeholder: "https://api.example/team",
        }),
        "It is sent only to addresses under this one.",
      ),
      secretFields(old?.type),
      checkbox("Let the whole organisation use it", "shared", old?.shared),
    ],
    verb: "Save",
    act: (given) =>
      call(old ? "PUT" : "POST", old ? path`v1/credentials/${old.urn}` : "v1/credentials", {
        body: { ...given, shared: "shared" in given },
      }),
  });

const remove = ({ name, urn }) =>
  askToDelete(
    `Delete ${name}?`,
    "The watches and apps that use it will fail from their next check.",
    path`v1/credentials/${urn}`,
  );

export async function show(root, { signal }) {
  const credentials = await recordTable({
    load: () => listCredentials(signal),
    nameOf: (each) => each.name,
    idOf: (each) => each.urn,
    columns: {
      Name: (each) => [el("b", each.name), el("p.source", each.urn)],
      "Sent to": (each) => each.urlPrefix,
      Type: (each) => TYPES[each.type],
      Owner: (each) => each.user,
      "Usable by": (each) => (each.shared ? "Everyone" : "Its owner"),
      Saved: (each) => relative(each.updatedAt),
    },
    actions: (each) => ({
      Replace: isOwn(each) && (() => edit(each)),
      Delete: (isOwn(each) || isAdmin()) && (() => remove(each)),
    }),
    empty: "No credential is stored. Store one to watch a page behind a login.",
  });
  const lead = "Secrets for pages and apps behind a login. An agent names one by its URN, and never sees it.";
  fill(
    root,
    heading(
      "Credentials",
      lead,
      credentials.addButton("Store a credential", () => edit()),
    ),
    credentials.node,
  );
}
