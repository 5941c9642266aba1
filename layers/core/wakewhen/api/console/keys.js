// Issuing, rotating and deleting keys.

import { call, path } from "./api.js";
import { ask, tell } from "./dialogs.js";
import { badge, chips, copyable, el, fill, heading } from "./dom.js";
import { field, input, lines, row, select, textarea } from "./forms.js";
import { askToDelete, recordTable } from "./records.js";
import { go, saveKey, session, signOut } from "./session.js";
import { relative } from "./times.js";

const isThisKey = (key) => key.id === session.identity?.key.id;
const patterns = (list) => (list === null ? el("span.muted", "Any") : list.length ? chips(list) : "None");
const listOrNull = (text) => (lines(text).length ? lines(text) : null);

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
        field("User", input("user", { required: true })),
        field("Role", select("role", { member: "Member", admin: "Admin" })),
      ),
      field("Client app", input("app"), "Optional. That app’s policy then applies to this key."),
      field(
        "Allowed actions",
        textarea("allow", { rows: 2, placeholder: "tool.web_poll" }),
        "One a line. Empty leaves it to the policies.",
      ),
      field(
        "Declared tools",
        textarea("tools", { rows: 2, placeholder: "web_poll_*" }),
        "One a line. Empty declares them all.",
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
  const consequence = `Every watch that was started with it is cancelled.${isThisKey(key) ? " You are signed in with it, and will be signed out." : ""}`;
  const deleted = await askToDelete(`Delete this key of ${key.user}?`, consequence, path`v1/keys/${key.id}`);
  if (!deleted || !isThisKey(key)) return deleted;
  signOut();
  go("#/");
}

export async function show(root, { signal }) {
  const keys = await recordTable({
    load: async () => (await call("GET", "v1/keys", { signal })).keys,
    nameOf: (key) => `${key.user} ${key.id}`,
    columns: {
      User: (key) => [el("b", key.user), " ", isThisKey(key) && badge("this key", "accent"), el("p.source", key.id)],
      Role: (key) => key.role,
      "Client app": (key) => key.app ?? "–",
      "Allowed actions": (key) => patterns(key.allow),
      "Declared tools": (key) => patterns(key.tools),
      Issued: (key) => relative(key.createdAt),
    },
    actions: (key) => ({ Rotate: () => rotate(key), Delete: () => remove(key) }),
  });
  fill(
    root,
    heading("Keys", "Give each person and each agent a key of their own.", keys.addButton("Issue a key", issue)),
    keys.node,
  );
}
