// Gives a fresh engine the names that a script may use, removes the rest, and runs the script.
// No limit rests on this file: a script that tampers with the built-ins used here spoils only its own run.
"use strict";
(savedState, unhandledReasons, hostLog, hostEmit, hostCall, hostStop, hostFail, hostCheckMemory) => {
  const { parse, stringify } = JSON;
  const { defineProperty, getPrototypeOf } = Object;
  const { isError } = Error;
  const engineError = InternalError.prototype;
  const TEXT_CHARS = 4096;

  const hide = (object, name, value) => defineProperty(object, name, { value, writable: true, configurable: true });
  const kindOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
  const quote = (text) => stringify(text.slice(0, TEXT_CHARS));

  // Remove every way to compile text, and all that the engine adds to the language except base64.
  for (const sample of [function () {}, async function () {}, function* () {}, async function* () {}]) {
    const prototype = getPrototypeOf(sample);
    const refuse = function () {
      throw new EvalError("a script cannot make code from text");
    };
    hide(refuse, "name", prototype.constructor.name).prototype = prototype;
    defineProperty(prototype, "constructor", { value: refuse });
  }
  globalThis.Function = Function.prototype.constructor;
  for (const name of ["eval", "performance", "queueMicrotask", "InternalError"]) delete globalThis[name];

  // This must not allocate.
  const checkMemory = (error) => {
    if (error === null) hostCheckMemory(null);
    else if (isError(error) && getPrototypeOf(error) === engineError) hostCheckMemory(error.message);
  };

  // The engine calls this for whatever is thrown, before any catch sees it.
  let thrown, thrownAt;
  Error.prepareStackTrace = (error, sites) => {
    checkMemory(error);
    let stack = "";
    for (const site of sites) {
      const makesTheError = site.getFunction()?.prototype instanceof Error;
      if (site.getFileName() !== "script" || makesTheError) continue;
      stack += `    at ${site.getFunctionName() || "<anonymous>"} (script:${site.getLineNumber()})\n`;
    }
    thrown = error;
    return (thrownAt = stack);
  };
  Error.stackTraceLimit = 32;
  // Plain properties take the place of the engine's setters, so a script cannot unhook it.
  hide(Error, "prepareStackTrace", undefined);
  hide(Error, "stackTraceLimit", 32);

  // JSON would turn these into {}.
  const toPlainJson = (key, value) => {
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
        return stringify(value, (key, item) => (typeof item === "bigint" ? `${item}` : toPlainJson(key, item))) ?? "";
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
      const result = kindOf(this) === "Object" ? this : this.valueOf();
      if (typeof result === "object") for (const name in chains) if (result[name] === chains[name]) delete result[name];
      return Promise.resolve(result)[method](...handlers);
    };
  const chains = { __proto__: null, then: chain("then"), catch: chain("catch"), finally: chain("finally") };
  const chainable = (result) => {
    if (result === null) return result;
    const holder = typeof result === "object" ? result : getPrototypeOf(result);
    for (const name in chains) if (!(name in holder)) hide(holder, name, chains[name]);
    return result;
  };

  const call = (app, tool, args) => {
    const json = stringify(args ?? {}, toPlainJson);
    if (json?.[0] !== "{") throw new TypeError(`tools.${app}.${tool} takes one object of named arguments`);
    const answer = hostCall(quote(app), quote(tool), json);
    if (Object.hasOwn(answer, "error")) throw new ToolError(answer.error);
    return chainable(answer.result);
  };
  // `await` asks every object for `then`, and JSON for `toJSON`: neither is a tool.
  const isName = (key) => typeof key === "string" && key !== "then" && key !== "toJSON";
  const anyName = (find) => new Proxy({}, { get: (_, key) => (isName(key) ? find(key) : undefined) });

  let logging = true;
  const log = (...values) => {
    logging &&= hostLog(quote(values.map(show).join(" ")));
  };

  Object.assign(globalThis, {
    tools: anyName((app) => anyName((tool) => (args) => call(app, tool, args))),
    emit: (data) => hostEmit(stringify(data, toPlainJson) ?? "null"),
    state: parse(savedState),
    stop: (reason) => void hostStop(quote(show(reason ?? ""))),
    console: { log, info: log, warn: log, error: log, debug: log },
    ToolError,
  });

  let source;
  const fail = (error) => {
    checkMemory(error);
    let stack = Object.is(error, thrown) ? thrownAt : "";
    try {
      stack = error.stack ?? stack;
    } catch {}
    const line = /\(script:(\d+)\)/.exec(typeof stack === "string" ? stack : "")?.[1];
    const message = isError(error) ? show(error) : `Uncaught ${show(error)}`;
    const chained = error instanceof ToolError && /\.(catch|allSettled)\(/.test(source);
    const hint = chained ? " (A failed call throws at once: handle it with try and catch.)" : "";
    hostFail(quote((line ? `line ${line}: ` : "") + message + hint));
  };

  // What JSON would silently lose or change is refused, or the next run would wake someone for old news.
  const onlyJson = (key, value) => {
    const kind = typeof value === "number" && !isFinite(value) ? String(value) : kindOf(value);
    if (/^(Object|Array|String|Number|Boolean|Null|Undefined)$/.test(kind)) return value;
    throw new TypeError(key ? `${kind} at ${stringify(key)}` : kind);
  };

  const before = stringify(state);
  let settled = false;

  const parts = {
    __proto__: null,

    async start(script) {
      source = script;
      try {
        await script();
      } catch (error) {
        fail(error);
      }
      settled = true;
    },

    // Called when no job is left. Returns the state's JSON if it has changed. Only the first failure is reported.
    finish() {
      const reasons = unhandledReasons();
      if (reasons.length) fail(reasons[0]);
      if (!settled) hostFail(quote("The script awaits a promise that never settles. It has no timers to settle one."));
      try {
        const after = stringify(globalThis.state, onlyJson);
        if (after?.[0] !== "{") throw new TypeError(kindOf(globalThis.state));
        return after === before ? null : after;
      } catch (error) {
        const remedy = "Keep only plain objects, arrays, text and numbers in it.";
        hostFail(quote(`state is not a JSON object (${show(error?.message)}). ${remedy}`));
        return null;
      }
    },
  };
  // The binding can call a function but not read a property.
  return (name) => parts[name];
};
