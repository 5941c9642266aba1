// Gives a fresh engine the names that a script may use, takes away the rest, and starts the script.
// No limit rests on this file: a script that tampers with the built-ins used here spoils only its own run.
"use strict";
(script, savedState, hostLog, hostEmit, hostCall, hostStop, hostFail, hostExhausted) => {
  const { parse, stringify } = JSON;
  const { defineProperty, getPrototypeOf } = Object;
  const { isError } = Error;
  const engineError = InternalError.prototype;
  const TEXT_CHARS = 4096;

  const hide = (object, name, value) => defineProperty(object, name, { value, writable: true, configurable: true });
  const kindOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
  const quote = (text) => stringify(text.slice(0, TEXT_CHARS));

  // Nothing compiles text.
  for (const sample of [function () {}, async function () {}, function* () {}, async function* () {}]) {
    const prototype = getPrototypeOf(sample);
    const refuse = function () {
      throw new EvalError("a script cannot make code from text");
    };
    hide(refuse, "name", prototype.constructor.name).prototype = prototype;
    defineProperty(prototype, "constructor", { value: refuse });
  }
  globalThis.Function = Function.prototype.constructor;
  for (const name of ["eval", "performance", "queueMicrotask"]) delete globalThis[name];

  // The engine calls this for whatever is thrown, before any catch does. Its first lines must not allocate.
  let thrown, thrownAt;
  Error.prepareStackTrace = (error, sites) => {
    if (error === null) hostExhausted(false);
    else if (isError(error) && getPrototypeOf(error) === engineError) hostExhausted(isMemoryError(error.message));
    let stack = "";
    for (const site of sites) {
      if (site.getFileName() !== "script") continue;
      stack += `    at ${site.getFunctionName() || "<anonymous>"} (script:${site.getLineNumber()})\n`;
    }
    thrown = error;
    return (thrownAt = stack);
  };
  const isMemoryError = (message) =>
    message === "out of memory" || message === "out of memory in regexp execution" || message === "string too long";
  hide(Error, "prepareStackTrace", undefined);
  Error.stackTraceLimit = 32;
  hide(Error, "stackTraceLimit", 32);

  // JSON would turn these into {}.
  const spellOut = (key, value) => {
    if (typeof value !== "object") return value;
    if (value instanceof Set) return [...value];
    if (value instanceof Map) return Object.fromEntries(value);
    if (isError(value)) return { name: value.name, message: value.message, ...value };
    if (value instanceof Promise) throw new TypeError("a Promise is not JSON: await it first");
    return value;
  };

  const show = (value) => {
    try {
      if (typeof value === "object" && !isError(value) && !(value instanceof RegExp)) {
        return stringify(value, (key, item) => (typeof item === "bigint" ? `${item}` : spellOut(key, item))) ?? "";
      }
      return String(value);
    } catch {
      return `[${kindOf(value)}]`;
    }
  };

  class ToolError extends Error {}
  hide(ToolError.prototype, "name", "ToolError");

  // A call returns its result, not a promise. These let it be chained all the same. An object loses them at the
  // first use, since a promise cannot be fulfilled with something that has a `then`.
  const chain = (method) =>
    function (...handlers) {
      if (typeof this === "object") for (const name in chains) if (this[name] === chains[name]) delete this[name];
      return Promise.resolve(typeof this === "object" && kindOf(this) in boxes ? this.valueOf() : this)[method](...handlers);
    };
  const chains = { __proto__: null, then: chain("then"), catch: chain("catch"), finally: chain("finally") };
  const boxes = { __proto__: null, String, Number, Boolean };
  const chainable = (result) => {
    if (result === null) return result;
    const holder = typeof result === "object" ? result : getPrototypeOf(result);
    for (const name in chains) if (!(name in holder)) hide(holder, name, chains[name]);
    return result;
  };

  const call = (app, tool, args) => {
    const json = stringify(args ?? {}, spellOut);
    if (json?.[0] !== "{") throw new TypeError(`tools.${app}.${tool} takes one object of named arguments`);
    const answer = hostCall(quote(app), quote(tool), json);
    if (Object.hasOwn(answer, "error")) throw new ToolError(answer.error);
    return chainable(answer.result);
  };
  // `await` and JSON ask every object for these two, which must not be taken for calls.
  const anyName = (find) =>
    new Proxy({}, { get: (_, name) => (typeof name === "symbol" || name === "then" || name === "toJSON" ? undefined : find(name)) });

  let logging = true;
  const log = (...values) => {
    logging &&= hostLog(quote(values.map(show).join(" ")));
  };

  Object.assign(globalThis, {
    tools: anyName((app) => anyName((tool) => (args) => call(app, tool, args))),
    emit: (data) => hostEmit(stringify(data, spellOut) ?? "null"),
    state: parse(savedState),
    stop: (reason) => void hostStop(quote(show(reason ?? ""))),
    console: { log, info: log, warn: log, error: log, debug: log },
    ToolError,
  });

  const fail = (error) => {
    if (error === null) hostExhausted(false);
    let stack = Object.is(error, thrown) ? thrownAt : "";
    try {
      stack = error.stack ?? stack;
    } catch {}
    const line = /\(script:(\d+)\)/.exec(typeof stack === "string" ? stack : "")?.[1];
    const message = isError(error) ? show(error) : `Uncaught ${show(error)}`;
    hostFail(quote((line ? `line ${line}: ` : "") + message));
  };

  // What JSON would silently lose or change is refused, or the next run would wake someone for old news.
  const onlyJson = (key, value) => {
    const kind = typeof value === "number" && !isFinite(value) ? String(value) : kindOf(value);
    if (/^(Object|Array|String|Number|Boolean|Null|Undefined)$/.test(kind)) return value;
    throw new TypeError(`${key ? stringify(key) : "it"} is of the kind ${kind}`);
  };

  const before = stringify(state);
  let settled = false;
  (async () => {
    try {
      await script();
    } catch (error) {
      fail(error);
    }
    settled = true;
  })();

  // Once no job is left: the state's JSON, if it has changed.
  return () => {
    if (!settled) hostFail(quote("The script awaits a promise that never settles. There are no timers to settle one."));
    try {
      const after = stringify(globalThis.state, onlyJson);
      if (after?.[0] !== "{") throw new TypeError("it is not an object");
      return after === before ? null : after;
    } catch (error) {
      hostFail(quote(`state must be a JSON object, but ${show(error?.message)}. Keep only plain objects, arrays, text and numbers.`));
      return null;
    }
  };
};
