// The MCP clients that have signed in by OAuth, and revoking their access.

import { askToDeleteAfterDryRun } from "../components/dry-run.js";
import { recordTable } from "../components/records.js";
import { BASE, call, path } from "../lib/api.js";
import { el, fill, heading } from "../lib/dom.js";
import { relative } from "../lib/times.js";

const revoke = ({ id, client, user }) =>
  askToDeleteAfterDryRun(
    `Revoke ${client.name}?`,
    `It can then no longer act as ${user}.`,
    path`v1/grants/${id}`,
    "Revoke it",
  );

export async function showGrants(root, { signal }) {
  const grants = await recordTable({
    load: async () => (await call("GET", "v1/grants", { signal })).grants,
    nameOf: (grant) => grant.client.name,
    idOf: (grant) => grant.id,
    columns: {
      Client: ({ client }) => [
        el("b", client.name),
        el("p.source", client.publishedBy ? `Published by ${client.publishedBy}` : "Its publisher is not verified"),
      ],
      "Acts as": (grant) => grant.user,
      "Client app": (grant) => grant.app,
      Approved: (grant) => relative(grant.createdAt),
    },
    actions: (grant) => ({ Revoke: () => revoke(grant) }),
    empty: `No client has signed in. To connect one, give it the address ${BASE}mcp.`,
  });
  fill(root, heading("Grants", "The MCP clients that were approved to act for someone."), grants.node);
}
