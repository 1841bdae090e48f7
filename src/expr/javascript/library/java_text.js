// java.text's formats, and java.util.regex.

const {javaClass, statics, string, fail} = require('java');

// Java 8's date masks in the order FULL, LONG, MEDIUM, SHORT.
const DATE_STYLES = {
  en: 'EEEE, MMMM d, yyyy|MMMM d, yyyy|MMM d, yyyy|M/d/yy',
  en_AU: 'EEEE, d MMMM yyyy|d MMMM yyyy|dd/MM/yyyy|d/MM/yy',
  en_CA: 'EEEE, MMMM d, yyyy|MMMM d, yyyy|d-MMM-yyyy|dd/MM/yy',
  en_GB: 'EEEE, d MMMM yyyy|dd MMMM yyyy|dd-MMM-yyyy|dd/MM/yy',
  de: 'EEEE, d. MMMM yyyy|d. MMMM yyyy|dd.MM.yyyy|dd.MM.yy',
  es: "EEEE d' de 'MMMM' de 'yyyy|d' de 'MMMM' de 'yyyy|dd-MMM-yyyy|d/MM/yy",
  fr: 'EEEE d MMMM yyyy|d MMMM yyyy|d MMM yyyy|dd/MM/yy',
  fr_CA: 'EEEE d MMMM yyyy|d MMMM yyyy|yyyy-MM-dd|yy-MM-dd',
  it: 'EEEE d MMMM yyyy|d MMMM yyyy|d-MMM-yyyy|dd/MM/yy',
  nl: 'EEEE d MMMM yyyy|d MMMM yyyy|d-MMM-yyyy|d-M-yy',
  pt: "EEEE, d' de 'MMMM' de 'yyyy|d' de 'MMMM' de 'yyyy|d/MMM/yyyy|dd-MM-yyyy",
  pt_BR: "EEEE, d' de 'MMMM' de 'yyyy|d' de 'MMMM' de 'yyyy|dd/MM/yyyy|dd/MM/yy",
};
// The countries whose masks are simply their language's.
const HOME_COUNTRIES = {en_US: 'en', de_DE: 'de', es_ES: 'es', fr_FR: 'fr', it_IT: 'it', nl_NL: 'nl', pt_PT: 'pt'};
const MEDIUM = 2;

class SimpleDateFormat {
  constructor(mask = 'M/d/yy h:mm a', locale = '') { this.$style = {mask: String(mask), locale: String(locale), zone: '', lenient: true}; }
  applyPattern(mask) { this.$style.mask = String(mask); }
  toPattern() { return string(this.$style.mask); }
  setLenient(lenient) { this.$style.lenient = lenient == true; }
  setTimeZone(zone) { this.$style.zone = zone.$name; }
  format(date) { return string(native.printDate(typeof date === 'number' || date instanceof Number ? date : native.millis(date), this.$style)); }
  parse(text) { return native.date(native.parseDate(text, this.$style)); }
}
const dateStatics = {
  FULL: 0, LONG: 1, MEDIUM, SHORT: 3, DEFAULT: MEDIUM,
  getDateInstance(style = MEDIUM, locale = native.locale) {
    const masks = DATE_STYLES[HOME_COUNTRIES[locale] ?? locale] ?? native.refuse(`DateFormat.getDateInstance for the locale ${locale}`);
    return new SimpleDateFormat(masks.split('|')[style], locale);
  },
};

class DecimalFormatSymbols {
  constructor(locale = '') { this.$symbols = {locale: String(locale)}; }
  setDecimalSeparator(symbol) { this.$symbols.decimal = String(symbol); }
  setGroupingSeparator(symbol) { this.$symbols.grouping = String(symbol); }
  setCurrencySymbol(symbol) { this.$symbols.currency = String(symbol); }
}

class DecimalFormat {
  constructor(mask = '#,##0.###', symbols = new DecimalFormatSymbols()) {
    this.$mask = String(mask);
    this.setDecimalFormatSymbols(symbols);
  }
  applyPattern(mask) { this.$mask = String(mask); }
  getDecimalFormatSymbols() { return Object.assign(new DecimalFormatSymbols(), {$symbols: {...this.$symbols}}); }
  setDecimalFormatSymbols(symbols) { this.$symbols = {...symbols.$symbols}; }
  setGroupingUsed(used) { this.$mask = this.$mask.replace(/,/g, '').replace(/[#0]+/, (whole) => used ? whole.padStart(4, '#').replace(/...$/, ',$&') : whole); }
  setMinimumFractionDigits(count) { this.$changeDecimals((decimals) => '0'.repeat(count).padEnd(decimals.length, '#')); }
  setMaximumFractionDigits(count) { this.$changeDecimals((decimals) => decimals.padEnd(count, '#').slice(0, count)); }
  $changeDecimals(change) {
    this.$mask = this.$mask.replace(/([#0,]+)(?:\.([#0]*))?/g, (all, whole, decimals = '') => `${whole}.${change(decimals)}`.replace(/\.$/, ''));
  }
  format(number) {
    // A BigDecimal is rounded on its own digits, which its nearest double may not have.
    const decimals = /\.([#0]*)/.exec(this.$mask)?.[1].length ?? 0;
    const exact = number.$decimal !== undefined && !/[%‰E]/.test(this.$mask);
    return string(native.printNumber(exact ? +native.rescale(number.$decimal, decimals, 6) : +number, {...this.$symbols, mask: this.$mask}));
  }
  parse(text) { return native.parseNumber(text, {...this.$symbols, mask: this.$mask}); }
}
const numberInstance = (locale) => new DecimalFormat(undefined, new DecimalFormatSymbols(locale));

class Matcher {
  constructor(pattern, text) { Object.assign(this, {$pattern: pattern, $text: String(text), $rest: null, $match: undefined}); }
  matches() { return (this.$match = native.findAll(this.$text, this.$pattern, 1)[0]) !== undefined; }
  find() { return (this.$match = (this.$rest ??= native.findAll(this.$text, this.$pattern, 0).reverse()).pop()) !== undefined; }
  group(index = 0) {
    const text = (this.$match ?? fail('No match found'))[index];
    return text === undefined ? native.refuse(`Matcher.group(${index})`) : string(text);
  }
  groupCount() { return native.findAll('', `(?:${this.$pattern})|`, 0)[0].length - 1; }
  replaceAll(by) { return string(this.$text).replaceAll(this.$pattern, by); }
  replaceFirst(by) { return string(this.$text).replaceFirst(this.$pattern, by); }
}
javaClass('java.util.regex.Matcher', Matcher);

const FLAGS = {CASE_INSENSITIVE: [2, 'i'], COMMENTS: [4, 'x'], MULTILINE: [8, 'm'], DOTALL: [32, 's'], UNICODE_CASE: [64, 'u']};
class Pattern {
  constructor(pattern, flags = 0) {
    const letters = Object.values(FLAGS).filter(([bit]) => flags & bit).map(([, letter]) => letter).join('');
    this.$pattern = letters === '' ? String(pattern) : `(?${letters})${pattern}`;
  }
  matcher(text) { return new Matcher(this.$pattern, text); }
  split(text, limit) { return string(text).split(this.$pattern, limit); }
}

const dateFormat = javaClass('java.text.SimpleDateFormat', SimpleDateFormat, dateStatics);
const numberFormat = javaClass('java.text.DecimalFormat', DecimalFormat, {getInstance: numberInstance, getNumberInstance: numberInstance});

return {
  DateFormat: dateFormat,
  SimpleDateFormat: dateFormat,
  NumberFormat: numberFormat,
  DecimalFormat: numberFormat,
  DecimalFormatSymbols: javaClass('java.text.DecimalFormatSymbols', DecimalFormatSymbols),
  Normalizer: statics('java.text.Normalizer', {
    Form: {NFC: 'NFC', NFD: 'NFD', NFKC: 'NFKC', NFKD: 'NFKD'},
    normalize: (text, form) => string(String(text).normalize(form)),
  }),
  Pattern: javaClass('java.util.regex.Pattern', Pattern, {
    ...Object.fromEntries(Object.entries(FLAGS).map(([name, [bit]]) => [name, bit])),
    compile: (pattern, flags) => new Pattern(pattern, flags),
    matches: (pattern, text) => native.matches(text, pattern),
    quote: (text) => string(`\\Q${text}\\E`),
  }),
};
