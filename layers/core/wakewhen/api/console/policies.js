// The allow-lists of the policy chain, and the organisation's own settings.

import { call, path } from "./api.js";
import { ask, attempt, notify } from "./dialogs.js";
import { chips, el, facts, fill, heading } from "./dom.js";
import { checkbox, field, input, lines, reveal, row, select, textarea } from "./forms.js";
import { askToDelete, recordTable } from "./records.js";
import { session } from "./session.js";

const LAYERS = { org: "Organisation", user: "User", app: "Client app" };
const ACTIONS = [
  "One a line: ",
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
  const name = field("Name", input("name", { required: true }));
  layer.onchange = () => reveal(name, layer.value !== "org");
  return row(field("Applies to", layer), name);
}

const edit = (policy) =>
  ask({
    title: policy ? `The policy of ${nameOf(policy)}` : "Set a policy",
    body: [
      !policy && layerFields(),
      field("Allowed actions", textarea("allow", { rows: 5, class: "code" }, policy?.allow.join("\n")), ACTIONS),
    ],
    verb: "Save",
    act: (given) => call("PUT", routeOf(policy ?? given), { body: { allow: lines(given.allow) } }),
  });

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
      notify(saved.allowMonitorWrites ? "Monitors may now call tools that write." : "Monitors may now only read.");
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
        "A monitor runs unattended, on what outside content tells it. Leave this off unless one must write.",
      ),
    ),
    facts([
      ["Live page watches", `up to ${quotas.maxWatches.toLocaleString()}`],
      ["Live monitors a person", `up to ${quotas.maxMonitors.toLocaleString()}`],
      ["Tool calls a person a day", `up to ${quotas.maxDailyToolCalls.toLocaleString()}`],
    ]),
  );
}

export async function show(root, { signal }) {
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
