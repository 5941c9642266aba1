// The New and Edit views: each loads a draft and the choices that the form offers, and draws the form.

import { call, invalid, path } from "../../lib/api.js";
import { listCredentials } from "../credentials.js";
import { listDestinations } from "../destinations.js";
import { entryOf } from "./conditions.js";
import { draftStore } from "./draft.js";
import { drawForm } from "./form.js";
import { definitionValues, SOURCES } from "./request.js";

const loadChoices = (signal) =>
  Promise.all([call("GET", "v1/conditions", { signal }), listCredentials(signal), listDestinations(signal)]);

export async function showNew(root, { name, signal }) {
  const drafts = draftStore("new");
  const draft = drafts.read() ?? { source: "page", values: {}, conditions: [] };
  if (Object.hasOwn(SOURCES, name)) draft.source = name;
  drawForm(root, { draft, drafts, choices: await loadChoices(signal), signal });
}

export async function showEdit(root, { name: ref, signal }) {
  const [watch, choices] = await Promise.all([call("GET", path`v1/watches/${ref}`, { signal }), loadChoices(signal)]);
  const { definition, source } = watch;
  if (!definition) throw invalid(undefined, "Only a watch’s owner can edit it, with a key that may use watch_update.");
  const conditions = (definition.conditions ?? []).map((each) => entryOf(choices[0], each));
  const saved = { source, values: definitionValues(definition), conditions, hasChosenPolicy: true };
  const drafts = draftStore(`edit ${ref}`, JSON.stringify(definition));
  drawForm(root, { draft: drafts.read() ?? saved, drafts, choices, signal, watch, saved });
}
