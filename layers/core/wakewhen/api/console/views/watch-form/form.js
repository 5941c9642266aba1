// The form that starts a watch of any source, or edits one.

import { segments } from "../../components/controls.js";
import { toast } from "../../components/dialogs.js";
import { bringIntoView, form, showError, submitRow, validate, values } from "../../components/forms.js";
import { toolSearch } from "../../components/tool-search.js";
import { invalid, Refusal } from "../../lib/api.js";
import { button, callout, copyable, el, fill, heading, icon } from "../../lib/dom.js";
import { go, permission } from "../../lib/session.js";
import { progress } from "../../lib/times.js";
import { conditionsEditor, inWords } from "./conditions.js";
import { draftValues, restoreValues } from "./draft.js";
import {
  deliveryFields,
  modeField,
  rareFields,
  requestFields,
  sampleField,
  showFieldsFor,
  sourceFields,
  timingFields,
} from "./fields.js";
import { conditionPicker } from "./picker.js";
import { previewPanel } from "./preview.js";
import { editRequest, previewRequest, sourceRequest, SOURCES, startRequest } from "./request.js";
import { editWatch, startWatch, submitWatch } from "./submit.js";

/** The pause in typing before a preview. Each preview fetches someone's site, and a key gets only 30 a minute. */
const TYPING_MS = 900;
const START_TOOLS = { page: "web_poll_start", script: "monitor_start" };
const SOURCE_LABELS = Object.fromEntries(Object.entries(SOURCES).map(([name, { label }]) => [name, label]));

/** The controls that a preview does not need. */
const NOT_NEEDED_FOR_PREVIEW = ["name", "webhook", "schedule.cron", "intervalSeconds", "ttlSeconds", "cooldownSeconds"];

/** Draw the form. For an edit, `watch` is the watch's detail, and `saved` is a draft of it with no changes. */
export function drawForm(root, { draft, drafts, choices, signal, watch, saved }) {
  const [catalogue, credentials, destinations] = choices;
  let { source, hasChosenPolicy, isHalfTyped } = draft;
  let isAdding = false;
  let typing;

  const conditions = conditionsEditor(catalogue, draft.conditions);
  const entries = () => (source === "script" ? [] : conditions.entries());
  const readConditions = () => (source === "script" ? [] : conditions.read());
  // The service masks secrets in an address, so a preview of what the form holds would fetch another page.
  const canPreview = permission("watch_preview").allowed && !watch?.definition.url?.includes("***");

  /** Return `read()`, or null if a field is wrong. The error is shown only if the user asked for this (`isAsked`). */
  function tryReading(isAsked, read) {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (isAsked) bringIntoView(showError(node, error));
      return null;
    }
  }

  const readSource = (isAsked) =>
    tryReading(isAsked, () => {
      validate(sourcePart);
      return canPreview && source !== "channel" ? sourceRequest(source, values(node)) : null;
    });

  const readPreview = (isAsked) =>
    tryReading(isAsked, () => {
      validate(node, NOT_NEEDED_FOR_PREVIEW);
      if (source === "channel" && !values(node).sample)
        throw invalid("sample", "Give a post to try the conditions on.");
      const isReady = canPreview && (!SOURCES[source].needsConditions || entries().length > 0);
      return isReady ? previewRequest(source, values(node), readConditions()) : null;
    });

  function openPicker() {
    isAdding = true;
    adapt();
    picker.node.focus();
    picker.look();
  }

  function choose({ condition, url }) {
    if (url && (watch || entries().length)) return toast(`That feed needs a watch of its own, on ${url}`, "warn");
    if (url) node.elements.url.value = url;
    isAdding = isHalfTyped = false;
    conditions.add(condition);
  }

  function useTool({ app, name, call }) {
    if (source === "tool") node.elements["tool.name"].value = `${app}.${name}`;
    else node.elements.script.setRangeText(`await ${call}({})`);
    node.elements[source === "tool" ? "tool.name" : "script"].dispatchEvent(new Event("input", { bubbles: true }));
  }

  async function submit(given) {
    clearTimeout(typing);
    if (SOURCES[source].needsConditions && !entries().length) {
      picker.node.scrollIntoView({ block: "center" });
      throw invalid(undefined, "Choose what to wait for, under “What to watch”.");
    }
    const body = startRequest(source, given, readConditions());
    const patch = watch && editRequest(savedRequest, body);
    const send = () => (watch ? editWatch(watch.ref, patch) : startWatch(SOURCES[source].route, body, drafts));
    fill(status, progress(watch ? "Saving…" : "Starting…"));
    const verb = watch ? "Save" : "Start";
    await submitWatch({ verb, previewing: preview.run(), send, drafts, signal }).finally(() => fill(status));
  }

  const sourcePart = sourceFields(!watch && permission("search_tools").allowed && toolSearch({ use: useTool }));
  const showRefusal = (refusal) => showError(node, refusal);
  const picker = conditionPicker({ readSource, choose, showRefusal, signal });
  const preview = previewPanel({
    readRequest: readPreview,
    describe: (condition) => inWords(catalogue, condition),
    showRefusal,
  });
  const addAnother = button([icon("add"), "Add a condition"], openPicker, "small");
  const conditionsPart = el("div.stack", conditions.node, picker.node, el("div", addAnother), modeField());
  const discard = button("Discard the draft", () => {
    drafts.discard();
    go(watch ? `#/watch/${watch.ref}` : "#/new");
  });
  const [lead, denial, status, json] = [el("span"), el("div"), el("span", { role: "status" }), el("div")];
  const notifiable = new Set([...destinations.map((each) => each.name), ...(watch?.definition.notify ?? [])]);
  const node = form(
    submit,
    el(
      "section.card",
      el("h2", "What to watch"),
      sourcePart,
      watch && el("p.hint", "What a watch looks at cannot be edited. For something else, start a new watch."),
      requestFields(credentials, watch?.definition.credentialsNodeUrn),
      sampleField(),
      conditionsPart,
    ),
    el(
      "aside",
      preview.node,
      !watch && el("details.card", el("summary", "The same request as JSON, for an agent"), json),
    ),
    el("section.card", el("h2", "When"), timingFields()),
    el("section.card", el("h2", "Who is told"), deliveryFields([...notifiable]), rareFields()),
    submitRow(watch ? "Save the changes" : "Start the watch", "primary", discard, status),
  );

  /** Bring every part of the form in line with its values. */
  function adapt() {
    const { kind, route, needsConditions, exampleUrl = "" } = SOURCES[source];
    if (!hasChosenPolicy) {
      const isRepeating = source === "channel" || entries().some((entry) => entry.type === "new_items");
      node.elements.firePolicy.value = isRepeating ? "every_change" : "once";
    }
    showFieldsFor(node, { ...draftValues(node), source, conditions: entries(), isEdit: Boolean(watch) });
    node.elements.url.placeholder = exampleUrl;
    node.elements.name.required = !needsConditions;
    node.elements.name.placeholder = needsConditions ? "Optional" : "failed builds";
    conditionsPart.hidden = source === "script";
    picker.node.hidden = entries().length > 0 && !isAdding;
    addAnother.hidden = !picker.node.hidden || entries().length >= catalogue.maxConditions;
    picker.adapt(source);
    preview.adapt();
    const { allowed, why } = permission(START_TOOLS[kind]);
    fill(denial, !watch && !allowed && callout("warn", why));
    fill(lead, SOURCES[source].lead);
    const body = tryReading(false, () => startRequest(source, values(node), readConditions()));
    fill(json, body ? copyable(`POST /${route}`, JSON.stringify(body, null, 2)) : "Fill in the form first.");
  }

  /** Suggest conditions if the user is choosing one, and preview those that are already chosen. */
  function refresh(isAsked = false) {
    clearTimeout(typing);
    if (signal.aborted || (!isAsked && (isHalfTyped || source === "script"))) return;
    if (!conditionsPart.hidden && !picker.node.hidden) picker.look(isAsked);
    if (conditionsPart.hidden || entries().length || source === "channel") preview.run(isAsked);
  }

  function changed() {
    adapt();
    drafts.save({ source, values: draftValues(node), conditions: conditions.entries(), hasChosenPolicy, isHalfTyped });
    clearTimeout(typing);
    typing = setTimeout(refresh, TYPING_MS);
  }

  node.className = "start";
  node.oninput = ({ target, inputType }) => {
    hasChosenPolicy ||= target.name === "firePolicy";
    // A half-typed address may be another site's, so fetch only after a paste, or once the field loses the focus.
    if (target.name) isHalfTyped = sourcePart.contains(target) && inputType !== "insertFromPaste";
    changed();
    if (inputType === "insertFromPaste" && target.name === "url") refresh();
  };
  sourcePart.onchange = () => {
    // A field also reports a change when the user switches to another window.
    isHalfTyped &&= !document.hasFocus();
    changed();
  };
  node.onkeydown = (event) => {
    const asksForPreview = event.target.matches("input, select") || event.ctrlKey || event.metaKey;
    if (event.key !== "Enter" || !asksForPreview || event.defaultPrevented) return;
    event.preventDefault();
    refresh(true);
  };

  sourcePart.disabled = Boolean(watch);
  /** What the form would send with no changes. An edit sends only what differs from it. */
  let savedRequest;
  if (watch) {
    restoreValues(node, saved.values);
    showFieldsFor(node, { ...draftValues(node), source, conditions: saved.conditions, isEdit: true });
    savedRequest = startRequest(source, values(node), watch.definition.conditions);
  }
  restoreValues(node, draft.values);
  adapt();
  refresh();

  const switchSource = (chosen) => {
    source = chosen;
    history.replaceState(null, "", `#/new/${source}`);
    node.dispatchEvent(new Event("input"));
  };
  sourcePart.querySelector(":scope > :not([hidden]) [name]").toggleAttribute("data-first", !watch);
  const top = watch
    ? heading(`Edit ${watch.name}`, lead)
    : heading("New watch", lead, segments("Source", SOURCE_LABELS, source, switchSource));
  fill(root, top, denial, node);
}
