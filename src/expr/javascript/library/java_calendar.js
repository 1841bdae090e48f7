// java.util's dates, calendars, locales and time zones.

const {javaClass, factory, string} = require('java');

const FIELDS = ['ERA', 'YEAR', 'MONTH', 'WEEK_OF_YEAR', 'WEEK_OF_MONTH', 'DAY_OF_MONTH', 'DAY_OF_YEAR', 'DAY_OF_WEEK',
  'DAY_OF_WEEK_IN_MONTH', 'AM_PM', 'HOUR', 'HOUR_OF_DAY', 'MINUTE', 'SECOND', 'MILLISECOND', 'ZONE_OFFSET', 'DST_OFFSET'];
const MONTHS = ['JANUARY', 'FEBRUARY', 'MARCH', 'APRIL', 'MAY', 'JUNE', 'JULY', 'AUGUST', 'SEPTEMBER', 'OCTOBER', 'NOVEMBER', 'DECEMBER'];
const DAYS = ['SUNDAY', 'MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY'];
const numbered = (names, first = 0) => Object.fromEntries(names.map((name, index) => [name, first + index]));
const F = numbered(FIELDS);
const DAYS_IN_MONTH = FIELDS.length, DAYS_IN_YEAR = FIELDS.length + 1;
// For each field, the DateUnit that adding to it counts in.
const UNITS = [undefined, 7, 6, 5, 5, 4, 4, 4, 5, undefined, 3, 3, 2, 1, 0];
const refuseField = (method, field) => native.refuse(`Calendar.${method}(${FIELDS[field]})`);

class Locale {
  constructor(language, country = '') {
    this.$language = String(language).toLowerCase();
    this.$country = String(country).toUpperCase();
  }
  getLanguage() { return string(this.$language); }
  getCountry() { return string(this.$country); }
  toString() { return this.$country === '' ? this.$language : `${this.$language}_${this.$country}`; }
}
const localeNamed = (name) => new Locale(...name.split(/[_-]/));
const LOCALES = {ROOT: 'en', ENGLISH: 'en', US: 'en_US', UK: 'en_GB', CANADA: 'en_CA', CANADA_FRENCH: 'fr_CA', FRENCH: 'fr',
  FRANCE: 'fr_FR', GERMAN: 'de', GERMANY: 'de_DE', ITALIAN: 'it', ITALY: 'it_IT', JAPAN: 'ja_JP', CHINA: 'zh_CN'};

class TimeZone {
  constructor(name) { this.$name = native.zoneName(name); }
  getID() { return string(this.$name); }
  getOffset(millis) {
    const fields = native.calendarFields(millis, this.$name, 1, 1);
    return fields[F.ZONE_OFFSET] + fields[F.DST_OFFSET];
  }
  getRawOffset() { return native.calendarFields(Date.now(), this.$name, 1, 1)[F.ZONE_OFFSET]; }
  inDaylightTime(date) { return native.calendarFields(native.millis(date), this.$name, 1, 1)[F.DST_OFFSET] !== 0; }
}

class Calendar {
  constructor(...settings) {
    this.$zone = settings.find((setting) => setting instanceof TimeZone)?.$name ?? '';
    this.$weeks = native.weekRule(settings.find((setting) => setting instanceof Locale) ?? '');
    this.setTimeInMillis(Date.now());
    if (settings.length < 3) return;
    this.clear();
    this.set(...settings);
  }

  getTime() { return native.date(this.getTimeInMillis()); }
  setTime(date) { this.setTimeInMillis(native.millis(date)); }
  setTimeInMillis(millis) {
    this.$millis = Math.trunc(millis);
    this.$pending = null;
  }
  // As in Java, fields that were set take effect together, so that day 31 can be set before its month.
  getTimeInMillis() {
    const f = this.$pending;
    if (f === null) return this.$millis;
    const time = ((f[F.HOUR_OF_DAY] * 60 + f[F.MINUTE]) * 60 + f[F.SECOND]) * 1000 + f[F.MILLISECOND];
    this.setTimeInMillis(native.instant(f[F.YEAR], f[F.MONTH], f[F.DAY_OF_MONTH], time, this.$zone));
    return this.$millis;
  }
  $fields() { return native.calendarFields(this.getTimeInMillis(), this.$zone, ...this.$weeks); }
  get(field) { return this.$fields()[field]; }

  set(...values) {
    if (values.length === 2) return this.$set(+values[0], Math.trunc(values[1]));
    [F.YEAR, F.MONTH, F.DAY_OF_MONTH, F.HOUR_OF_DAY, F.MINUTE, F.SECOND].slice(0, values.length)
        .forEach((field, index) => this.$set(field, Math.trunc(values[index])));
  }
  $set(field, value) {
    if (field === F.WEEK_OF_YEAR || field === F.WEEK_OF_MONTH || field === F.DAY_OF_WEEK_IN_MONTH) return this.$setWeek(field, value);
    if (field === F.DAY_OF_WEEK) {
      const place = (day) => (day - this.$weeks[0] + 14) % 7;
      return this.add(F.DAY_OF_MONTH, place(value) - place(this.get(field)));
    }
    if (field === F.ERA || field >= F.ZONE_OFFSET) refuseField('set', field);
    const f = this.$pending ??= this.$fields();
    if (field === F.HOUR) f[F.HOUR_OF_DAY] += value - f[F.HOUR_OF_DAY] % 12;
    else if (field === F.AM_PM) f[F.HOUR_OF_DAY] = f[F.HOUR_OF_DAY] % 12 + 12 * value;
    else if (field === F.DAY_OF_YEAR) [f[F.MONTH], f[F.DAY_OF_MONTH]] = [0, value];
    else f[field] = value;
  }
  $setWeek(field, week) {
    const fields = this.$fields();
    if (week < 0) refuseField('set', field);
    // Around New Year the present week may be counted in the year before or after.
    if (field === F.WEEK_OF_YEAR && fields[F.MONTH] % 11 === 0) this.add(field, fields[F.MONTH] === 0 ? 4 : -4);
    this.add(field, week - this.get(field));
  }
  clear(field) {
    if (field === undefined) return this.setTimeInMillis(native.instant(1970, 0, 1, 0, this.$zone));
    if (field < F.MINUTE) refuseField('clear', field);
    this.set(field, 0);
  }
  add(field, amount) {
    this.setTimeInMillis(native.addToDate(this.getTimeInMillis(), UNITS[field] ?? refuseField('add', field), amount, this.$zone));
  }

  getActualMinimum(field) { return [F.DAY_OF_MONTH, F.DAY_OF_YEAR, F.DAY_OF_WEEK, F.WEEK_OF_YEAR].includes(field) ? 1 : 0; }
  getActualMaximum(field) {
    if (field === F.DAY_OF_MONTH || field === F.DAY_OF_YEAR) return this.get(field === F.DAY_OF_MONTH ? DAYS_IN_MONTH : DAYS_IN_YEAR);
    if (field === F.WEEK_OF_YEAR) {
      const weekOn = (day) => native.calendarFields(native.instant(this.get(F.YEAR), 11, day, 0, ''), '', ...this.$weeks)[field];
      return Math.max(weekOn(24), weekOn(31));
    }
    const fixed = {[F.MONTH]: 11, [F.DAY_OF_WEEK]: 7, [F.HOUR]: 11, [F.HOUR_OF_DAY]: 23, [F.MINUTE]: 59, [F.SECOND]: 59, [F.MILLISECOND]: 999};
    return fixed[field] ?? refuseField('getActualMaximum', field);
  }
  isLeapYear(year) { return new Calendar(year, 0, 1).get(DAYS_IN_YEAR) === 366; }

  getFirstDayOfWeek() { return this.$weeks[0]; }
  setFirstDayOfWeek(day) { this.$weeks = [+day, this.$weeks[1]]; }
  getMinimalDaysInFirstWeek() { return this.$weeks[1]; }
  setMinimalDaysInFirstWeek(days) { this.$weeks = [this.$weeks[0], +days]; }
  getTimeZone() { return new TimeZone(this.$zone); }
  setTimeZone(zone) { this.$zone = zone.$name; }

  compareTo(other) { return Math.sign(this.getTimeInMillis() - other.getTimeInMillis()); }
  before(other) { return this.compareTo(other) < 0; }
  after(other) { return this.compareTo(other) > 0; }
  equals(other) { return other instanceof Calendar && this.compareTo(other) === 0; }
  clone() {
    this.getTimeInMillis();
    return Object.assign(new Calendar(), this);
  }
}

const calendar = javaClass('java.util.Calendar', Calendar, {
  ...F, ...numbered(MONTHS), ...numbered(DAYS, 1), DATE: F.DAY_OF_MONTH, AM: 0, PM: 1,
  getInstance: (...settings) => new Calendar(...settings),
});

function makeDate(...values) {
  if (values.length > 2) return new Calendar(+values[0] + 1900, ...values.slice(1, 6)).getTime();
  if (values.length === 0) return native.date(Date.now());
  return native.date(Number.isNaN(+values[0]) ? Date.parse(values[0]) : +values[0]);
}
const isDate = (value) => value !== null && Object.getPrototypeOf(Object(value)) === require('java_date').prototype;
const date = (name, members) => Object.defineProperty(factory(name, makeDate, members), Symbol.hasInstance, {value: isDate});

return {
  Date: date('java.util.Date'),
  Timestamp: date('java.sql.Timestamp', {
    valueOf(text) {
      const [whole, fraction = '0'] = String(text).split('.');
      const result = native.date(native.parseDate(whole, {mask: 'yyyy-MM-dd HH:mm:ss'}) + +fraction.padEnd(3, '0').slice(0, 3));
      return Object.assign(result, {$nanos: +fraction.padEnd(9, '0').slice(3, 9)});
    },
  }),
  Calendar: calendar,
  GregorianCalendar: calendar,
  Locale: javaClass('java.util.Locale', Locale, {
    ...Object.fromEntries(Object.entries(LOCALES).map(([name, code]) => [name, localeNamed(code)])),
    getDefault: () => localeNamed(native.locale),
    forLanguageTag: (tag) => localeNamed(String(tag)),
  }),
  TimeZone: javaClass('java.util.TimeZone', TimeZone, {getTimeZone: (name) => new TimeZone(name), getDefault: () => new TimeZone('')}),
};
