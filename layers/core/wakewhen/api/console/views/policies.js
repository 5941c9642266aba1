// The allow-lists of the policy chain, and the organisation's own settings.

import { ACCOUNT_NAME, checkbox, field, input, names, row, select, textarea } from "../components/controls.js";
import { ask, attempt, tell, toast } from "../components/dialogs.js";
import { askToDelete, putAfterAsking } from "../components/dry-run.js";
import { recordTable } from "../components/records.js";
import { call, path } from "../lib/api.js";
import { callout, chips, el, facts, fill, heading } from "../lib/dom.js";
import { session } from "../lib/session.js";

export const LAYERS = { org: "Organisation", user: "User", app: "Client app" };
const ACTIONS = [
  "One per line: ",
  el("code", "tool.web_poll"),
  " for page watches, ",
  el("code", "tool.monitor"),
  " for monitors, ",
  el("code", "tool.APP.TOOL"),
  " for a script’s calls. ",
  el("code", "*"),
  " is a wildcard, and an empty list allows nothing.",
];

const routeOf = ({ layer, name }) => (layer === "org" ? "v1/policies/org" : path`v1/policies/${layer}/${name}`);
const nameOf = ({ layer, name }) => (layer === "org" ? "the organisation" : `${layer} ${name}`);

function layerFields() {
  const layer = select("layer", LAYERS, "user");
  const name = field("Name", input("name", { required: true, ...ACCOUNT_NAME }));
  layer.onchange = () => (name.hidden = layer.value === "org");
  return row(field("Applies to", layer), name);
}

async function edit(policy) {
  const saved = await ask({
    title: policy ? `The policy of ${nameOf(policy)}` : "Set a policy",
    body: [
      !policy && layerFields(),
      field("Allowed actions", textarea("allow", { rows: 5, class: "code" }, policy?.allow.join("\n")), ACTIONS),
    ],
    verb: "Save",
    act: (given) => putAfterAsking(routeOf(policy ?? given), { allow: names(given.allow) }),
  });
  if (saved?.warnings?.length)
    tell(
      "Saved, with a warning",
      saved.warnings.map((text) => callout("warn", text)),
    );
  return saved;
}

const lift = (policy) =>
  askToDelete(
    `Lift the policy of ${nameOf(policy)}?`,
    "This layer will then allow everything.",
    routeOf(policy),
    "Lift it",
  );

function organisation({ name, allowMonitorWrites, quotas }) {
  const writes = checkbox("Let monitors call tools that write", "allowMonitorWrites", allowMonitorWrites);
  writes.onchange = async ({ target }) => {
    const saved = await attempt(call("PUT", "v1/org", { body: { allowMonitorWrites: target.checked } }));
    if (saved)
      toast(saved.allowMonitorWrites ? "Monitors may now call tools that write." : "Monitors may now only read.");
    else target.checked = !target.checked;
  };
  return el(
    "section.card",
    el("h2", `Organisation: ${name}`),
    el(
      "div",
      writes,
      el(
        "p.hint",
        "Monitors run unattended, and outside content can influence them. Leave this off unless one must write.",
      ),
    ),
    facts([
      ["Live page watches", `up to ${quotas.maxWatches.toLocaleString()}`],
      ["Live monitors per person", `up to ${quotas.maxMonitors.toLocaleString()}`],
      ["Daily tool calls per person", `up to ${quotas.maxDailyToolCalls.toLocaleString()}`],
    ]),
  );
}

export async function showPolicies(root, { signal }) {
  const policies = await recordTable({
    async load() {
      // A policy may have changed what this very key can do.
      const [identity, listed] = await Promise.all([
        call("GET", "v1/whoami", { signal }),
        call("GET", "v1/policies", { signal }),
      ]);
      session.identity = identity;
      return listed.policies;
    },
    nameOf,
    columns: {
      "Applies to": (policy) => [
        el("b", policy.name ?? session.identity.org.name),
        el("p.source", LAYERS[policy.layer]),
      ],
      "Allowed actions": (policy) => (policy.allow.length ? chips(policy.allow) : "None"),
    },
    actions: (policy) => ({ Edit: () => edit(policy), Lift: () => lift(policy) }),
    empty: "No policy is set, so a key is limited only by its own list.",
  });
  const lead =
    "The organisation, a user, a client app and a key may each have an allow-list. All that have one must allow an action.";
  fill(
    root,
    heading(
      "Policies",
      lead,
      policies.addButton("Set a policy", () => edit()),
    ),
    policies.node,
    organisation(session.identity.org),
  );
}
