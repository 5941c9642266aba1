// Calls to the public API: once, or again and again.

import { go, savedKey, session, signOut } from "./session.js";
import { setClock } from "./times.js";

/** The service's address with its stage, and a final slash. */
export const BASE = new URL("..", import.meta.url).href;

const FRESH_MS = 5_000;
const STALEST_MS = 300_000;
const REST_PER_WORK = 40;

export class Refusal extends Error {
  constructor({ code, message, field }) {
    super(message);
    Object.assign(this, { code, field });
  }
}

/** Integers too large for JavaScript, such as ids, keep their digits. */
export const parseJson = (text) =>
  JSON.parse(text, (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context ? JSON.rawJSON(context.source) : value,
  );

/** A template tag: whatever is put into a path or a query stays one piece of it. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** Every failure is a Refusal, unless `signal` gave the call up. */
export async function call(method, route, { body, signal, key = savedKey() } = {}) {
  if (key && /[^!-~]/.test(key)) {
    throw new Refusal({
      code: "unauthenticated",
      message: "A key has only ASCII characters, and no spaces. Copy it again.",
    });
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
    signOut("This key has been deleted or rotated. Sign in with another.");
    go();
  }
  throw new Refusal(
    reply.error ?? { code: "unavailable", message: `The service answered ${response.status}. Try again.` },
  );
}

/** Resolves after `ms`, or later if nobody is looking at the tab: an unseen console makes no requests. */
export async function rest(ms) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/**
 * Run `load` now and for as long as `signal` allows. A slow load, such as a search of every watch, is repeated less
 * often. Returns a function that starts again at once, dropping a load that is under way.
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
      let wait = FRESH_MS;
      try {
        await load(current);
        // One slow reply may be only a cold start.
        const before = took;
        took = performance.now() - began;
        wait = Math.max(wait, REST_PER_WORK * Math.min(before, took));
      } catch (error) {
        if (current.aborted) return;
        if (!(error instanceof Refusal)) throw error;
        failed(error);
        // Asking again would not change a denial, and each one is written to the audit log.
        if (["ACTIVATION_DENIED", "not_found", "invalid_request"].includes(error.code)) return;
      }
      await rest(Math.min(wait, STALEST_MS));
    }
  }
  restart();
  return restart;
}
