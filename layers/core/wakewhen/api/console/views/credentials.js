// Storing, replacing and deleting credentials.

import { checkbox, field, input, row, select } from "../components/controls.js";
import { ask } from "../components/dialogs.js";
import { askToDelete } from "../components/dry-run.js";
import { recordTable } from "../components/records.js";
import { call, path } from "../lib/api.js";
import { el, fill, heading } from "../lib/dom.js";
import { isAdmin, isOwn } from "../lib/session.js";
import { relative } from "../lib/times.js";

const TYPES = { bearer: "Bearer token", basic: "User name and password", header: "Header" };

export const listCredentials = async (signal) => (await call("GET", "v1/credentials", { signal })).credentials;

export const credentialName = (credentials, urn) =>
  credentials.find((each) => each.urn === urn)?.name ?? "a credential that is not listed";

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
  type.onchange = () => Object.entries(fields).forEach(([name, each]) => (each.hidden = name !== type.value));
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
        body: given,
      }),
  });

const remove = ({ name, urn }) =>
  askToDelete(
    `Delete ${name}?`,
    "The watches and apps that use it will fail from their next check.",
    path`v1/credentials/${urn}`,
  );

export async function showCredentials(root, { signal }) {
  const credentials = await recordTable({
    load: () => listCredentials(signal),
    nameOf: (each) => each.name,
    idOf: (each) => each.urn,
    columns: {
      Name: (each) => el("b", each.name),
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
  const lead = "Secrets for pages and apps behind a login. An agent uses one by its name, and never sees it.";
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
