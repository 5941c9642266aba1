// Calls to the public API: single ones, regular refreshes and long polls.

import { parseJson } from "./json.js";
import { go, savedKey, session, signOut } from "./session.js";
import { setClock } from "./times.js";

/** The service's address with its stage, and a final slash. */
export const BASE = new URL(".", location.href).href;

const REFRESH_MS = 5_000;
const SLOWEST_REFRESH_MS = 300_000;
/** After a slow load, the pause is this many times as long as the load took. */
const PAUSE_PER_LOAD_TIME = 40;
/** The length of one long poll. A buffered API Gateway allows no more. */
const WAIT_SECONDS = 25;

export class Refusal extends Error {
  constructor({ code, message, field }) {
    super(message);
    Object.assign(this, { code, field });
  }
}

/** A refusal of what was typed in a field, made by the console and not by the service. */
export const invalid = (field, message) => new Refusal({ code: "invalid_request", field, message });

/** A template tag that percent-encodes each value put into a path or a query. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** Resolves to the reply. Every failure is a Refusal, unless `signal` aborted the call. */
export async function call(method, route, { body, signal, key = savedKey() } = {}) {
  if (key && /[^!-~]/.test(key)) {
    throw invalid("key", "A key has only ASCII characters, and no spaces. Copy it again.");
  }
  const headers = {
    ...(key && { Authorization: `Bearer ${key}` }),
    ...(body && { "Content-Type": "application/json" }),
  };
  let response, reply;
  try {
    response = await fetch(BASE + route, { method, headers, body: JSON.stringify(body), signal });
    reply = parseJson(await response.text());
  } catch {
    signal?.throwIfAborted();
    throw new Refusal({ code: "unavailable", message: "The service is not answering. Check that it is running." });
  }
  signal?.throwIfAborted();
  setClock(response.headers.get("Date"));
  if (response.ok) return reply;
  if (response.status === 401 && session.identity && key === savedKey()) {
    signOut("This key has been deleted or rotated, or the sign-in has run out. Sign in again.");
    go();
  }
  throw new Refusal(
    reply.error ?? { code: "unavailable", message: `The service answered ${response.status}. Try again.` },
  );
}

/** Whether a refusal should not be retried: the answer would be the same, and each denial adds to the audit log. */
export const isFinal = (refusal) => ["ACTIVATION_DENIED", "not_found", "invalid_request"].includes(refusal.code);

/** Resolves after `ms`, and not before the tab is visible, so that a hidden tab makes no requests. */
async function pause(ms) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/**
 * Run `load` now and for as long as `signal` allows. A slow load, such as a search of every watch, is repeated less
 * often. Returns a function that aborts the current load and starts another at once.
 */
export function keepFresh(signal, load, failed) {
  let round;
  async function restart() {
    round?.abort();
    round = new AbortController();
    const current = AbortSignal.any([signal, round.signal]);
    let took = 0;
    while (!current.aborted) {
      const began = performance.now();
      let wait = REFRESH_MS;
      try {
        await load(current);
        // Use the faster of the last two loads, since one slow reply may be only a cold start.
        const before = took;
        took = performance.now() - began;
        wait = Math.max(wait, PAUSE_PER_LOAD_TIME * Math.min(before, took));
      } catch (error) {
        if (current.aborted) return;
        if (!(error instanceof Refusal)) throw error;
        failed(error);
        if (isFinal(error)) return;
      }
      await pause(Math.min(wait, SLOWEST_REFRESH_MS));
    }
  }
  restart();
  return restart;
}

/**
 * Call `poll(seconds)` over and over, until its reply has `isLast` or `signal` is aborted. The first call, and the one
 * after a failure, is given 0 seconds, so that it shows the present state at once.
 */
export async function longPoll(signal, poll, failed) {
  let seconds = 0;
  while (!signal.aborted) {
    try {
      const began = performance.now();
      const { events, isLast } = await poll(seconds);
      if (isLast) return;
      // A service that has no room for another waiter answers early, with nothing.
      const wasTurnedAway = seconds && !events.length && performance.now() - began < REFRESH_MS;
      seconds = WAIT_SECONDS;
      await pause(wasTurnedAway ? REFRESH_MS : 0);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Refusal)) throw error;
      failed(error);
      if (isFinal(error)) return;
      seconds = 0;
      await pause(REFRESH_MS);
    }
  }
}

/** Wait for a watch's events, by its secret or, for its owner, its ref. It is a POST, to keep secrets out of URLs. */
export function waitForEvents(name, after, timeout, signal) {
  const key = name.startsWith("mon_") ? null : savedKey();
  return call("POST", "v1/wait", { body: { after: { [name]: after }, timeout }, key, signal });
}
