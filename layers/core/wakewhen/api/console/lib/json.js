// Reading and showing JSON values, which may come from outside and have any shape.

/** Integers too large for JavaScript, such as ids, keep their digits. They become raw JSON objects. */
export const parseJson = (text) =>
  JSON.parse(text, (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context ? JSON.rawJSON(context.source) : value,
  );

export const isObject = (value) => Object.getPrototypeOf(value ?? 0) === Object.prototype;

/** Use this and not `String`, which throws for raw JSON and for an object with a member named toString. */
export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
