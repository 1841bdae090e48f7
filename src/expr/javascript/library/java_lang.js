// java.lang.

const {javaClass, factory, statics, string, fail} = require('java');
require('rhino');

const isBytes = (value) => value instanceof Int8Array;

function parseWhole(text, radix = 10, bits = 64) {
  const digits = /^[-+]?([0-9a-z]+)$/i.exec(text)?.[1].split('').map((digit) => parseInt(digit, radix)) ?? [NaN];
  if (text === null || digits.includes(NaN)) fail(`"${text}" is not a whole number`);
  const value = digits.reduce((sum, digit) => sum * BigInt(radix) + BigInt(digit), 0n) * (String(text)[0] === '-' ? -1n : 1n);
  if (value !== BigInt.asIntN(bits, value)) fail(`${text} is out of range`);
  return Number.isSafeInteger(Number(value)) ? Number(value) : Object.defineProperty(Object(Number(value)), '$digits', {value: String(value)});
}

const isNumber = (value) => typeof value === 'number' || value instanceof Number;

function wholeClass(name, parser, bits) {
  const valueOf = (value, radix) => !isNumber(value) ? parseWhole(value, radix, bits) : value.$digits ? value : Math.trunc(value);
  const unsigned = (radix) => (value) => string(BigInt.asUintN(bits, BigInt(Math.trunc(value))).toString(radix));
  const limit = 2n ** BigInt(bits - 1);
  return factory(`java.lang.${name}`, (value) => Object(valueOf(value)), {
    MIN_VALUE: parseWhole(-limit), MAX_VALUE: parseWhole(limit - 1n), valueOf,
    [parser]: (text, radix) => parseWhole(text, radix, bits),
    toString: (value, radix) => string(value.$digits ?? Math.trunc(value).toString(radix)),
    toHexString: unsigned(16), toBinaryString: unsigned(2),
  });
}

function floatClass(name, round) {
  const valueOf = (value) => round(isNumber(value) ? +value : native.parseDouble(value) ?? fail(`"${value}" is not a number`));
  return factory(`java.lang.${name}`, (value) => Object(valueOf(value)), {
    NaN, valueOf, [`parse${name}`]: valueOf, isNaN: (value) => isNaN(value),
    toString: (value) => string(native.printDouble(value)),
  });
}

// String.format, for the conversions s, d, f and x.
function format(template, ...values) {
  if (template.$language !== undefined) return native.refuse('String.format with a Locale');
  let next = 0;
  return string(String(template).replace(/%([-0,]*)(\d*)(?:\.(\d+))?(.)/g, (all, flags, width, decimals, kind) => {
    if (kind === '%' || kind === 'n') return kind === 'n' ? '\n' : '%';
    const value = values[next++], whole = flags.includes(',') ? '#,##0' : '0';
    const fixed = (scale) => native.printNumber(+native.rescale(native.printDouble(value), scale, 4), {mask: scale > 0 ? `${whole}.${'0'.repeat(scale)}` : whole});
    const conversions = {
      s: () => String(value).slice(0, decimals),
      d: () => fixed(0),
      f: () => fixed(+(decimals ?? 6)),
      x: () => (isNumber(value) && value < 0 ? native.refuse('String.format of a negative %x') : value).toString(16),
    };
    const text = String((conversions[kind] ?? native.refuse(`String.format with ${all}`))());
    if (flags.includes('0')) return text.replace(/^-?/, (sign) => sign + '0'.repeat(Math.max(width - text.length, 0)));
    return flags.includes('-') ? text.padEnd(width) : text.padStart(width);
  }));
}

// Java sees a script's numbers as doubles.
const javaText = (value) => typeof value === 'number' ? native.printDouble(value) : String(value);

class StringBuilder {
  constructor(text = '') { this.$built = isNumber(text) ? '' : String(text); }
  $become(text) { return Object.assign(this, {$built: text}); }
  append(value) { return this.$become(this.$built + javaText(value)); }
  insert(at, value) { return this.replace(at, at, javaText(value)); }
  replace(from, to, text) { return this.$become(this.$built.slice(0, from) + text + this.$built.slice(to)); }
  delete(from, to) { return this.replace(from, to, ''); }
  deleteCharAt(at) { return this.delete(at, at + 1); }
  reverse() { return this.$become([...this.$built].reverse().join('')); }
  setLength(length) { this.$become(this.$built.padEnd(length, '\0').slice(0, length)); }
  length() { return this.$built.length; }
  indexOf(part, from) { return this.$built.indexOf(part, from); }
  substring(from, to) { return this.toString().substring(from, to); }
  toString() { return string(this.$built); }
  [Symbol.toPrimitive]() { return this.$built; }
}
const stringBuilder = javaClass('java.lang.StringBuilder', StringBuilder);

const exception = (name) => factory(`java.lang.${name}`, (message) => Object.assign(new Error(message), {getMessage: () => string(message)}));
const characterIs = (pattern) => (character) => pattern.test(isNumber(character) ? String.fromCharCode(character) : character);
const parseBoolean = (value) => String(value).toLowerCase() === 'true';
const printer = {print: (text = '') => native.print(String(text)), println: (text = '') => native.print(`${text}\n`)};
const javaString = factory('java.lang.String', (value = '', encoding = '') => string(isBytes(value) ? native.decode(value, encoding) : value), {
  format,
  valueOf: (value) => string(javaText(value)),
  join: (separator, ...parts) => string((parts.length === 1 && !parts[0].$text && typeof parts[0] === 'object' ? [...parts[0]] : parts).join(separator)),
});
Object.defineProperty(javaString, Symbol.hasInstance, {value: (value) => value?.$text !== undefined && !value.$pattern});

return {
  Object: factory('java.lang.Object', () => ({})),
  String: javaString,
  StringBuilder: stringBuilder,
  StringBuffer: stringBuilder,
  Character: statics('java.lang.Character', {
    isDigit: characterIs(/\p{Nd}/u), isLetter: characterIs(/\p{L}/u), isLetterOrDigit: characterIs(/[\p{L}\p{Nd}]/u),
    isUpperCase: characterIs(/\p{Lu}/u), isLowerCase: characterIs(/\p{Ll}/u), isWhitespace: characterIs(/\s/),
  }),
  Boolean: factory('java.lang.Boolean', (value) => Object(parseBoolean(value)), {TRUE: true, FALSE: false, parseBoolean, valueOf: parseBoolean}),
  Short: wholeClass('Short', 'parseShort', 16),
  Integer: wholeClass('Integer', 'parseInt', 32),
  Long: wholeClass('Long', 'parseLong', 64),
  Double: floatClass('Double', Number),
  Float: floatClass('Float', Math.fround),
  Math: statics('java.lang.Math', {
    ...Object.fromEntries(Object.getOwnPropertyNames(Math).map((name) => [name, Math[name]])),
    signum: Math.sign,
    rint: (value) => Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value),
    toRadians: (degrees) => degrees / 180 * Math.PI,
    toDegrees: (radians) => radians * 180 / Math.PI,
  }),
  System: statics('java.lang.System', {
    out: printer,
    currentTimeMillis: Date.now,
    nanoTime: () => Date.now() * 1e6,
    lineSeparator: () => string('\n'),
    getenv: (name) => string(native.environment(name)),
    getProperty: (name, otherwise = null) => string(native.property(name) ?? otherwise),
  }),
  Exception: exception('Exception'),
  RuntimeException: exception('RuntimeException'),
  IllegalArgumentException: exception('IllegalArgumentException'),
  Array: statics('java.lang.reflect.Array', {newInstance: (type, length) => new Array(+length).fill(null), getLength: (array) => array.length}),
};
