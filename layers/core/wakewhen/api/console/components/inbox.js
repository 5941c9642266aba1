// What the user's own watches reported lately, kept up to date.

import { call, longPoll, path } from "../lib/api.js";
import { button, el, patch } from "../lib/dom.js";
import { relative } from "../lib/times.js";
import { kindBadge } from "./event.js";

const SHOWN_AT_FIRST = 4;
const KEPT = 50;

function entry({ id, kind, jobId, name, summary, time }) {
  // A summary starts with the watch's name.
  const news = summary.startsWith(`${name}: `) ? summary.slice(name.length + 2) : summary;
  const text = el("p", el("a.name", { href: `#/watch/${jobId}` }, name), " ", el("span", news));
  return el("li", { "data-key": id }, kindBadge(kind), text, el("span.source", relative(time)));
}

/** The card of latest events, which stays empty until there is one. `arrived` is called when a new one comes. */
export function inbox(signal, arrived) {
  const node = el("div");
  let events = [];
  let cursor;
  let isExpanded = false;

  function draw() {
    const toggle = () => {
      isExpanded = !isExpanded;
      draw();
    };
    const hasMore = events.length > SHOWN_AT_FIRST;
    const shown = events.slice(isExpanded ? 0 : -SHOWN_AT_FIRST).reverse();
    patch(
      node,
      el(
        "section.card.inbox",
        { "aria-label": "Latest events" },
        el(
          "div.spread",
          el("h2", "Latest events"),
          hasMore && button(isExpanded ? "Show fewer" : "Show more", toggle, "small"),
        ),
        el("ol", shown.map(entry)),
      ),
    );
  }

  async function poll(seconds) {
    const isFirst = cursor === undefined;
    const reply = await call("GET", isFirst ? "v1/inbox" : path`v1/inbox?after=${cursor}&timeout=${seconds}`, {
      signal,
    });
    cursor = reply.cursor;
    if (reply.events.length) {
      events = [...events, ...reply.events].slice(-KEPT);
      draw();
      if (!isFirst) arrived();
    }
    return reply;
  }

  // The list beside it already says when the service is not answering.
  longPoll(signal, poll, () => {});
  return node;
}
