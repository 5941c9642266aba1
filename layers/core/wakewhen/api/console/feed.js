// A watch's events as they arrive, newest first, under charts of the numbers in them.

import { Refusal, rest } from "./api.js";
import { charts } from "./chart.js";
import { badge, button, callout, count, el, fill, patch } from "./dom.js";
import { eventCard } from "./event.js";
import { wait } from "./secret.js";
import { forgetSecret, go } from "./session.js";

/** Within what a buffered API Gateway allows. */
const WAIT_SECONDS = 25;
const RETRY_MS = 3000;
const FIRST_READ = 500;
const CARDS = 50;

/** `watch` is its summary, if the key may see it. `arrived` is told of news, with the latest event. */
export function feed({ ref, secret, watch, signal, arrived, rotation }) {
  const state = el("span", { role: "status" });
  const [problem, note, plots, more] = [el("div.problem"), el("div"), el("div.charts"), el("div.buttons")];
  const list = el("ol.events", { "aria-label": "Events" });
  let events, skipped, missed, following;
  let cards = CARDS;

  function draw(ending) {
    const latest = events.at(-1);
    patch(state, ending ? badge(`ended: ${ending.reason}`) : badge("listening", "good"));
    patch(note, latest?.note && callout("quiet", el("b", "Note "), el("span.verbatim", latest.note)));
    patch(plots, charts(events, watch?.kind));
    patch(
      list,
      events
        .slice(-cards)
        .reverse()
        .map((event) => eventCard(event, watch?.kind)),
    );
    const showMore = () => {
      cards += 4 * CARDS;
      draw(ending);
    };
    patch(
      more,
      !latest &&
        el(
          "p.card.empty",
          ending ? "It ended with no event to show." : "No event yet. The first appears here as it happens.",
        ),
      events.length > cards
        ? button("Show earlier events", showMore)
        : skipped > 0 && button(`Load the ${count(skipped, "event")} before these`, () => follow(0)),
      missed > 0 && el("p.muted", `Events are kept for 30 days, so ${count(missed, "earlier one")} cannot be shown.`),
    );
  }

  async function follow(after) {
    following?.abort();
    following = new AbortController();
    const current = AbortSignal.any([signal, following.signal]);
    [events, skipped, missed] = [[], after, 0];
    let seconds = 0;
    while (!current.aborted) {
      try {
        const reply = await wait(secret, after, seconds, current);
        const ending = reply.ended[secret];
        [after, seconds] = [reply.after[secret], WAIT_SECONDS];
        events.push(...reply.events);
        missed += reply.missed ?? 0;
        fill(problem);
        draw(ending);
        if (reply.events.length || ending) arrived(events.at(-1));
        if (ending) return;
        await rest(0);
      } catch (error) {
        if (current.aborted) return;
        if (!(error instanceof Refusal)) throw error;
        if (error.code === "not_found") return shutOut(error);
        patch(state, badge("reconnecting", "warn"));
        patch(problem, callout("warn", error.message));
        seconds = 0;
        await rest(RETRY_MS);
      }
    }
  }

  function shutOut(refusal) {
    forgetSecret(ref);
    fill(state, badge("not listening", "bad"));
    fill(
      problem,
      callout(
        "bad",
        refusal.message,
        " ",
        button("Give another secret", () => go(), "small"),
      ),
    );
  }

  follow(Math.max((watch?.lastSeq ?? 0) - FIRST_READ, 0));
  return el(
    "section.stack",
    el("div.spread", el("div.buttons", el("h2", "Events"), state), rotation),
    problem,
    note,
    plots,
    list,
    more,
  );
}
