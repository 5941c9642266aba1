// Keeps track of rejected promises that nothing handles. Its value is a function that lists their reasons.
// Async functions hand their promises to $track: see async_functions.py.
"use strict";
(() => {
  const Native = Promise;
  const { then } = Native.prototype;
  const { defineProperty } = Object;
  const handled = new WeakSet();
  const rejected = [];

  const track = (promise) => {
    const wasHandled = handled.has(promise);
    then.call(promise, undefined, (reason) => void rejected.push([promise, reason]));
    if (!wasHandled) handled.delete(promise);
    return promise;
  };

  // `await` calls no method of a promise, but like `then` it reads the promise's constructor.
  defineProperty(Native.prototype, "constructor", {
    get() {
      handled.add(this);
      return Native;
    },
  });
  Native.prototype.then = function (...handlers) {
    handled.add(this);
    return track(then.apply(this, handlers));
  };
  for (const name of ["all", "any", "race", "reject", "try"]) {
    const make = Native[name];
    Native[name] = (...values) => track(make.apply(Native, values));
  }
  Native.resolve = Native.resolve.bind(Native);
  // Promises made by `new`. Tracking a subclass's promise would construct another, without end.
  const Tracked = new Proxy(Native, {
    construct: (_, values, made) =>
      made === Tracked ? track(new Native(...values)) : Reflect.construct(Native, values, made),
  });
  globalThis.Promise = Tracked;
  defineProperty(globalThis, "$track", { value: (values, run) => track(run(...values)) });

  return () => rejected.filter(([promise]) => !handled.has(promise)).map(([, reason]) => reason);
})();
