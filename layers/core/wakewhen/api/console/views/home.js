// The latest events, and the list of watches. The service filters and pages it, so only one page is held.

import { actionButtons } from "../components/actions.js";
import { checkbox, input, segments, select } from "../components/controls.js";
import { FIGURES, remarks, sourceWords, statusBadge, trouble } from "../components/health.js";
import { inbox } from "../components/inbox.js";
import { welcome } from "../components/welcome.js";
import { call, keepFresh, path } from "../lib/api.js";
import { button, callout, el, fill, heading, icon, patch, table } from "../lib/dom.js";
import { findSecret, isAdmin, permission, recall, remember, session } from "../lib/session.js";

const PAGE_SIZE = 50;
const TYPING_MS = 200;
const STATUSES = { live: "Live", failing: "Failing", paused: "Paused", ended: "Ended", all: "All" };
const KINDS = { "": "Pages and monitors", page: "Page watches", script: "Monitors" };
/** The filters, and a cursor for each page up to the one that is shown. */
const DEFAULT_LIST_STATE = { status: "live", q: "", kind: "", user: "", cursors: [""] };

function subject(watch) {
  const source = watch.pageUrl
    ? el("p.source.clipped", { title: watch.pageUrl }, watch.pageUrl.replace(/^https:\/\//, ""))
    : el("p.source", sourceWords(watch));
  return [el("a.name", { href: `#/watch/${watch.ref}` }, watch.name), source, remarks(watch)];
}

function watchTable(watches, changed) {
  const Actions = (watch) => el("div.actions", actionButtons(watch, changed));
  const rowAttributes = (watch) => ({ "data-key": watch.ref, class: trouble(watch) && "troubled" });
  return el(
    "div.card.watches",
    table({ Watch: subject, Status: statusBadge, ...FIGURES, Actions }, watches, rowAttributes),
  );
}

function filterBar(listState, filter) {
  let typing;
  const search = input("q", {
    type: "search",
    value: listState.q,
    maxlength: 200,
    placeholder: "Search by name, address, owner or ref",
    "aria-label": "Search",
  });
  search.oninput = () => {
    // A pasted secret must not go into a request line.
    search.value = findSecret(search.value)?.ref ?? search.value;
    clearTimeout(typing);
    typing = setTimeout(() => filter({ q: search.value.trim() }), TYPING_MS);
  };
  const kind = select("kind", KINDS, listState.kind);
  kind.ariaLabel = "Kind";
  kind.onchange = () => filter({ kind: kind.value });
  const mine = checkbox("Only mine", "mine", Boolean(listState.user));
  mine.onchange = (event) => filter({ user: event.target.checked ? session.identity.key.user : "" });
  return el(
    "div.filters",
    { role: "search" },
    segments("Status", STATUSES, listState.status, (status) => filter({ status })),
    search,
    kind,
    mine,
  );
}

export function showHome(root, { signal }) {
  const listState = recall("list") ?? { ...DEFAULT_LIST_STATE };
  const problem = el("div.problem");
  const results = el("div.stack", { tabindex: -1, "aria-busy": "true" });
  const refresh = keepFresh(signal, load, (error) => {
    results.ariaBusy = null;
    patch(problem, callout("bad", error.message, results.firstChild && " What is shown may be out of date."));
  });

  function update(change) {
    remember("list", Object.assign(listState, change));
    results.ariaBusy = "true";
    refresh();
  }

  function turnPage(cursors) {
    update({ cursors });
    results.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  function pager(shown, nextCursor) {
    const { cursors } = listState;
    if (cursors.length === 1 && !nextCursor) return null;
    const before = (cursors.length - 1) * PAGE_SIZE;
    const step = (label, to) =>
      Object.assign(
        button(label, () => turnPage(to)),
        { disabled: !to },
      );
    return el(
      "div.pager",
      el("span", `${(before + 1).toLocaleString()}–${(before + shown).toLocaleString()}, newest first`),
      step("Newer", cursors.length > 1 && cursors.slice(0, -1)),
      step("Older", nextCursor && [...cursors, nextCursor]),
    );
  }

  async function load(current) {
    const { status, q, kind, user, cursors } = listState;
    const route = path`v1/watches?status=${status}&q=${q}&kind=${kind}&user=${user}&limit=${PAGE_SIZE}&cursor=${cursors.at(-1)}`;
    const { watches, nextCursor } = await call("GET", route, { signal: current });
    if (!watches.length && cursors.length > 1) return update({ cursors: cursors.slice(0, -1) });
    const content = watches.length
      ? [watchTable(watches, refresh), pager(watches.length, nextCursor)]
      : await emptyList(listState, current);
    current.throwIfAborted();
    const hadFocus = results.contains(document.activeElement);
    patch(results, content);
    if (hadFocus && !results.contains(document.activeElement)) results.focus({ preventScroll: true });
    results.ariaBusy = null;
    fill(problem);
  }

  const whose = isAdmin()
    ? "Everyone’s page watches and monitors."
    : "Your organisation’s page watches, and your own monitors.";
  fill(
    root,
    heading("Watches", whose, el("a.button.primary", { href: "#/new" }, icon("add"), "New watch")),
    (permission("watch_inbox").allowed || permission("watch_update").allowed) && inbox(signal, refresh),
    filterBar(listState, (change) => update({ ...change, cursors: [""] })),
    problem,
    results,
  );
}

async function emptyList({ status, q, kind, user }, signal) {
  const isNarrowed = q || kind || user;
  if (!isNarrowed && ["live", "all"].includes(status)) {
    const { watches } = await call("GET", "v1/watches?status=ended&limit=1", { signal });
    return watches.length
      ? el("p.card.empty", "No watch is live now. Choose Ended to see the earlier ones.")
      : welcome();
  }
  const advice = status === "all" ? "" : " Choose All to search every status.";
  return el(
    "p.card.empty",
    isNarrowed ? `No watch matches.${advice}` : `No watch ${status === "ended" ? "has" : "is"} ${status}.`,
  );
}
