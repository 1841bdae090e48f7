// The methods of java.util.Date, which also stands for java.sql.Timestamp.

const {refusing, string} = require('java');

const YEAR = 1, MONTH = 2, DATE = 5, DAY_OF_WEEK = 7, HOUR = 11, MINUTE = 12, SECOND = 13, MILLI = 14, ZONE = 15, SAVING = 16;
const fields = (date) => native.calendarFields(native.millis(date), '', 1, 1);

function set(date, field, value) {
  const f = fields(date);
  f[field] = Math.trunc(value);
  native.setMillis(date, native.instant(f[YEAR], f[MONTH], f[DATE], ((f[HOUR] * 60 + f[MINUTE]) * 60 + f[SECOND]) * 1000 + f[MILLI], ''));
}

const prototype = {
  $nanos: 0,
  getTime() { return native.millis(this); },
  setTime(millis) { native.setMillis(this, millis); },
  getNanos() { return fields(this)[MILLI] * 1e6 + this.$nanos; },
  getYear() { return fields(this)[YEAR] - 1900; },
  setYear(year) { set(this, YEAR, +year + 1900); },
  getDay() { return fields(this)[DAY_OF_WEEK] - 1; },
  getTimezoneOffset() { return 0 - (fields(this)[ZONE] + fields(this)[SAVING]) / 60000; },
  compareTo(other) { return Math.sign(native.millis(this) - native.millis(other)); },
  before(other) { return this.compareTo(other) < 0; },
  after(other) { return this.compareTo(other) > 0; },
  equals(other) { return other !== null && this.compareTo(other) === 0; },
  clone() { return native.date(this.getTime()); },
  toString() { return string(native.printDate(this.getTime(), {mask: 'EEE MMM dd HH:mm:ss zzz yyyy', locale: 'en'})); },
  valueOf() { return this.getTime(); },
  [Symbol.toPrimitive](hint) { return hint === 'number' ? this.getTime() : this.toString().$text; },
};
for (const [name, field] of Object.entries({Month: MONTH, Date: DATE, Hours: HOUR, Minutes: MINUTE, Seconds: SECOND})) {
  prototype['get' + name] = function () { return fields(this)[field]; };
  prototype['set' + name] = function (value) { set(this, field, value); };
}
// Kettle's dates lack these too, so a script may expect the TypeError.
for (const name of ['getFullYear', 'getMilliseconds', 'toISOString']) prototype[name] = undefined;

return {prototype: Object.setPrototypeOf(prototype, refusing('java.util.Date'))};
