// Makes toLocaleString and the like honour `timeZone`. The engine has no Intl, and ignores their arguments.
"use strict";
(hostUtcOffset) => {
  const inZone = (date, locale, { timeZone, ...others }) => {
    if (Object.keys(others).length || !/^(en(-US)?|default)?$/i.test(`${locale ?? ""}`)) {
      throw new RangeError(
        'a timeZone works only with "en-US" and no other option. For the hour or the day there, use ' +
          'new Date(date.toLocaleString("en-US", { timeZone })).getHours() or .getDay()',
      );
    }
    if (isNaN(date)) return date;
    const seconds = hostUtcOffset(JSON.stringify(`${timeZone}`.slice(0, 64)), date / 1000);
    if (seconds === null) throw new RangeError(`no time is known in "${timeZone}": use a name such as Europe/Paris`);
    // The engine's own zone is UTC.
    return new Date(+date + seconds * 1000);
  };

  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    const format = Date.prototype[name];
    Date.prototype[name] = function (locale, options) {
      return format.call(options?.timeZone === undefined ? this : inZone(this, locale, options));
    };
  }
  Array.prototype.toLocaleString = function (...settings) {
    return Array.from(this, (item) => item?.toLocaleString(...settings)).join();
  };
};
