// Issuing, rotating and deleting keys.

import { ACCOUNT_NAME, field, input, names, row, select, textarea } from "../components/controls.js";
import { ask, tell } from "../components/dialogs.js";
import { askToDeleteAfterDryRun } from "../components/dry-run.js";
import { recordTable } from "../components/records.js";
import { call, path } from "../lib/api.js";
import { badge, chips, copyable, el, fill, heading } from "../lib/dom.js";
import { go, saveKey, session, signOut } from "../lib/session.js";
import { relative } from "../lib/times.js";
import { LAYERS } from "./policies.js";

const isThisKey = (key) => key.id === session.identity?.key.id;
const patterns = (list) => (list === null ? el("span.muted", "Any") : list.length ? chips(list) : "None");
const listOrNull = (text) => (names(text).length ? names(text) : null);

/** Each allow-list that limits a key. All of them must allow an action. */
function allowLists(key, policies) {
  const applying = policies.filter(({ layer, name }) => layer === "org" || name === key[layer]);
  const lists = applying.map(({ layer, allow }) => [`${LAYERS[layer]} policy`, allow]);
  if (key.allow) lists.push(["This key", key.allow]);
  return lists.length
    ? lists.map(([label, allow]) => el("p", el("span.source", `${label}: `), patterns(allow)))
    : patterns(null);
}

async function showOnce(issued) {
  if (!issued) return false;
  await tell(
    `The key for ${issued.user}`,
    el("p", "Save it now. It is stored only as a hash, and cannot be shown again."),
    copyable("Key", issued.key),
  );
  return true;
}

const issue = () =>
  ask({
    title: "Issue a key",
    body: [
      row(
        field("User", input("user", { required: true, ...ACCOUNT_NAME })),
        field("Role", select("role", { member: "Member", admin: "Admin" })),
      ),
      field("Client app", input("app", ACCOUNT_NAME), "Optional. That app’s policy then applies to this key."),
      field(
        "Allowed actions",
        textarea("allow", { rows: 2, placeholder: "tool.web_poll" }),
        "One per line. If it is empty, only the policies limit this key.",
      ),
      field(
        "Declared tools",
        textarea("tools", { rows: 2, placeholder: "web_poll_*" }),
        "The MCP tools that this key may use, one per line. If it is empty, it may use all of them.",
      ),
    ],
    verb: "Issue it",
    act: ({ user, role, app, allow, tools }) =>
      call("POST", "v1/keys", {
        body: { user, role, app: app || null, allow: listOrNull(allow), tools: listOrNull(tools) },
      }),
  }).then(showOnce);

const rotate = (key) =>
  ask({
    title: `Rotate this key of ${key.user}?`,
    body: el("p", "It gets a new secret and keeps its watches. Whatever uses the old secret is refused from now on."),
    verb: "Rotate it",
    danger: true,
    async act() {
      const issued = await call("POST", path`v1/keys/${key.id}/rotate`);
      if (isThisKey(key)) saveKey(issued.key);
      return issued;
    },
  }).then(showOnce);

async function remove(key) {
  const consequence = `Whatever uses it is refused from now on.${isThisKey(key) ? " You are signed in with it, and will be signed out." : ""}`;
  const deleted = await askToDeleteAfterDryRun(`Delete this key of ${key.user}?`, consequence, path`v1/keys/${key.id}`);
  if (!deleted || !isThisKey(key)) return deleted;
  signOut();
  go("#/");
}

export async function showKeys(root, { signal }) {
  const { policies } = await call("GET", "v1/policies", { signal });
  const keys = await recordTable({
    load: async () => (await call("GET", "v1/keys", { signal })).keys.filter((key) => !key.client),
    nameOf: (key) => `${key.user} ${key.id}`,
    columns: {
      User: (key) => [el("b", key.user), " ", isThisKey(key) && badge("this key", "accent"), el("p.source", key.id)],
      Role: (key) => key.role,
      "Client app": (key) => key.app ?? "–",
      "Allowed actions": (key) => allowLists(key, policies),
      "Declared tools": (key) => patterns(key.tools),
      Issued: (key) => relative(key.createdAt),
    },
    actions: (key) => ({ Rotate: () => rotate(key), Delete: () => remove(key) }),
  });
  fill(
    root,
    heading(
      "Keys",
      "Give each person and each agent a key of their own. Clients that signed in by OAuth are under Grants.",
      keys.addButton("Issue a key", issue),
    ),
    keys.node,
  );
}
