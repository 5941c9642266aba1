// The chat addresses that the user's watches can notify.

import { field, input, select } from "../components/controls.js";
import { ask } from "../components/dialogs.js";
import { askToDelete } from "../components/dry-run.js";
import { recordTable } from "../components/records.js";
import { call, invalid, path } from "../lib/api.js";
import { el, fill, heading } from "../lib/dom.js";

const SERVICES = { slack: "Slack", discord: "Discord", teams: "Teams", ntfy: "ntfy" };

export const listDestinations = async (signal) => (await call("GET", "v1/destinations", { signal })).destinations;

const edit = (old) =>
  ask({
    title: old ? `Replace ${old.name}` : "Add a destination",
    body: [
      !old && field("Name", input("name", { required: true, maxlength: 40, placeholder: "team-chat" })),
      field(
        "Address",
        input("url", { type: "url", required: true, placeholder: "https://hooks.slack.com/services/…" }),
        "An incoming webhook, or an ntfy topic. It is stored as a secret, and is not shown again.",
      ),
      field("Service", select("type", { "": "Detect from the address", ...SERVICES }, old?.type)),
    ],
    verb: "Save",
    async act({ name = old.name, url, type }) {
      if (!old && (await listDestinations()).some((each) => each.name === name)) {
        throw invalid("name", "You have a destination of this name. Choose another, or use Replace on that one.");
      }
      return call("PUT", path`v1/destinations/${name}`, { body: { url, type: type || null } });
    },
  });

const remove = ({ name }) =>
  askToDelete(
    `Delete ${name}?`,
    "Watches that use it keep running, but can no longer notify it.",
    path`v1/destinations/${name}`,
  );

export async function showDestinations(root, { signal }) {
  const destinations = await recordTable({
    load: () => listDestinations(signal),
    nameOf: (each) => each.name,
    columns: { Name: (each) => el("b", each.name), Service: (each) => SERVICES[each.type], Host: (each) => each.host },
    actions: (each) => ({ Replace: () => edit(each), Delete: () => remove(each) }),
    empty: "You have no destination. Add one, and then choose it when you start or edit a watch.",
  });
  const lead = "Where your watches can tell a person: Slack, Discord, Teams or ntfy.";
  fill(
    root,
    heading(
      "Destinations",
      lead,
      destinations.addButton("Add a destination", () => edit()),
    ),
    destinations.node,
  );
}
