// Reading numbers as people write them, with either decimal mark.

const AMBIGUOUS = /^[1-9]\d{0,2}[.,]\d{3}$/;
const WITH_MARK = {
  ".": /^(\d*|\d{1,3}(?:[,\s'’]\d{2,3})*[,\s'’]\d{3})(?:\.(\d+))?$/,
  ",": /^(\d*|\d{1,3}(?:[.\s'’]\d{2,3})*[.\s'’]\d{3})(?:,(\d+))?$/,
};
const NUMBER_IN_TEXT = /(?:(?<![\p{L}\d])[-−]\p{Sc}?)?\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*/gu;

/**
 * Every way to read `text` as one number, each as a plain decimal such as "-1249.5". Currency signs are skipped.
 * There are two ways if no decimal `mark` is given and the text is like "1.249". The whole number then comes first.
 */
export function readNumber(text, mark) {
  const [, sign, digits] = /^([-−+]?)\s*(.*)$/s.exec(text.replace(/\p{Sc}/gu, "").trim());
  const read = (each) => {
    const [, whole, fraction] = WITH_MARK[each].exec(digits) ?? [];
    if (!whole && !fraction) return [];
    const integer = BigInt(whole.replace(/\D/g, ""));
    return `${sign && sign !== "+" ? "-" : ""}${integer}${fraction ? `.${fraction}` : ""}`;
  };
  if (mark) return [mark].flatMap(read);
  const ways = [".", ","].flatMap(read).sort((one, other) => one.includes(".") - other.includes("."));
  return AMBIGUOUS.test(digits) ? ways : ways.slice(-1);
}

/** The number in a reading such as "Now $1,249", or NaN unless there is just one. It is a best guess, for plotting. */
export function numberIn(reading, mark) {
  if (typeof reading !== "string") return typeof reading === "number" ? reading : NaN;
  if (!mark && /^-?\d+(\.\d+)?$/.test(reading)) return Number(reading);
  const found = reading.match(NUMBER_IN_TEXT) ?? [];
  return found.length === 1 ? Number(readNumber(found[0], mark)[0]) : NaN;
}

export const formatNumber = (number) => number.toLocaleString(undefined, { maximumSignificantDigits: 15 });
