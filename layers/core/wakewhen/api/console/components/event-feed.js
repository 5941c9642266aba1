// A watch's events as they arrive, newest first.

import { isFinal, longPoll, waitForEvents } from "../lib/api.js";
import { badge, button, callout, count, el, fill, patch } from "../lib/dom.js";
import { go, saveSecret } from "../lib/session.js";
import { eventCard } from "./event.js";

const EVENTS_AT_FIRST = 500;
const CARDS_AT_FIRST = 50;

/**
 * Without a `secret`, the events are read with the owner's key. `watch` is its summary, if the key may see that.
 * `arrived` is called with all the events so far, whenever there are new ones or the watch has ended.
 */
export function eventFeed({ ref, secret, watch, signal, arrived, extraButton }) {
  const name = secret ?? ref;
  const state = el("span", { role: "status" });
  const [problem, more] = [el("div.problem"), el("div.buttons")];
  const list = el("ol.events", { "aria-label": "Events" });
  let events, skipped, missed, following;
  let cards = CARDS_AT_FIRST;

  function draw(ending) {
    patch(state, ending ? badge(`ended: ${ending.reason}`) : badge("listening", "good"));
    patch(
      list,
      events
        .slice(-cards)
        .reverse()
        .map((event) => eventCard(event, watch?.source)),
    );
    const showMore = () => {
      cards += 4 * CARDS_AT_FIRST;
      draw(ending);
    };
    const none = ending ? "It ended with no event to show." : "No event yet. The first appears here as it happens.";
    patch(
      more,
      !events.length && el("p.card.empty", none),
      events.length > cards
        ? button("Show earlier events", showMore)
        : skipped > 0 && button(`Load the ${count(skipped, "event")} before these`, () => follow(0)),
      missed > 0 && el("p.muted", `Events are kept for 30 days, so ${count(missed, "earlier one")} cannot be shown.`),
    );
  }

  function follow(after) {
    following?.abort();
    following = new AbortController();
    const current = AbortSignal.any([signal, following.signal]);
    [events, skipped, missed] = [[], after, 0];
    const poll = async (seconds) => {
      const reply = await waitForEvents(name, after, seconds, current);
      const ending = reply.ended[name];
      after = reply.after[name];
      events.push(...reply.events);
      missed += reply.missed ?? 0;
      fill(problem);
      draw(ending);
      if (reply.events.length || ending) arrived(events);
      return { events: reply.events, isLast: Boolean(ending) };
    };
    longPoll(current, poll, failed);
  }

  function failed(refusal) {
    if (!isFinal(refusal)) {
      patch(state, badge("reconnecting", "warn"));
      return patch(problem, callout("warn", refusal.message));
    }
    saveSecret(ref, null);
    fill(state, badge("not listening", "bad"));
    fill(problem, callout("bad", refusal.message, " ", secret && button("Give another secret", () => go(), "small")));
  }

  follow(Math.max((watch?.lastSeq ?? 0) - EVENTS_AT_FIRST, 0));
  return el(
    "section.stack",
    el("div.spread", el("div.buttons", el("h2", "Events"), state), extraButton),
    problem,
    list,
    more,
  );
}
