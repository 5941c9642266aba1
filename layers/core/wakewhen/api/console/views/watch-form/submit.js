// Sending the form: asking first if its check fails, then starting or editing the watch.

import { ask, toast } from "../../components/dialogs.js";
import { problemIn } from "../../components/report.js";
import { keepNewSecrets } from "../../components/secrets.js";
import { call, invalid, path, Refusal } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { go } from "../../lib/session.js";

const STARTED_BEFORE =
  "An earlier try from this form did start a watch, though its reply was lost. Look for it in the list, or press Start again for a second one.";

export async function startWatch(route, body, drafts) {
  try {
    const started = await call("POST", route, { body: { ...body, idempotencyKey: drafts.idempotencyKey() } });
    drafts.forgetIdempotencyKey();
    keepNewSecrets(started.ref, started);
    return { ref: started.ref, done: "The watch has started." };
  } catch (error) {
    if (error.field !== "idempotencyKey") throw error;
    drafts.forgetIdempotencyKey();
    throw invalid(undefined, STARTED_BEFORE);
  }
}

export async function editWatch(ref, body) {
  if (Object.keys(body).length) keepNewSecrets(ref, await call("PATCH", path`v1/watches/${ref}`, { body }));
  return { ref, done: "The changes are saved." };
}

/**
 * Ask first if the preview found a problem, and then `send` the start or the edit. `previewing` is a promise of the
 * report, if there is one. If the user has left the form (`signal` is aborted), a toast gives the outcome.
 */
export async function submitWatch({ verb, previewing, send, drafts, signal }) {
  const submitted = JSON.stringify(drafts.read());
  try {
    const report = await previewing;
    const problem = report && problemIn(report);
    if (problem && signal.aborted) throw invalid(undefined, problem);
    const question = { title: `Fix it, or ${verb.toLowerCase()} anyway?`, verb: `${verb} anyway`, decline: "Fix it" };
    if (problem && !(await ask({ ...question, body: el("p.verbatim", problem), danger: true }))) return;

    const { ref, done } = await send();
    if (JSON.stringify(drafts.read()) === submitted) drafts.discard();
    if (signal.aborted) toast([done, " ", el("a", { href: `#/watch/${ref}` }, "Open it")]);
    else go(`#/watch/${ref}`);
  } catch (error) {
    if (!signal.aborted || !(error instanceof Refusal)) throw error;
    toast(`The form was not saved, and is kept as a draft. ${error.message}`, "bad");
  }
}
