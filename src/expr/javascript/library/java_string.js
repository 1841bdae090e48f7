// The methods of java.lang.String. As in Rhino, JavaScript's own apply where Java has none of that name.

const {refusing, string, compare, fail} = require('java');

const prototype = {
  toString() { return this; },
  valueOf() { return this.$text; },
  toJSON() { return this.$text; },
  [Symbol.toPrimitive]() { return this.$text; },

  length() { return this.$text.length; },
  isEmpty() { return this.$text === ''; },
  equals(other) { return other !== null && this.$text === String(other); },
  equalsIgnoreCase(other) { return other !== null && this.compareToIgnoreCase(other) === 0; },
  compareTo(other) {
    const a = this.$text, b = String(other);
    for (let i = 0; i < a.length && i < b.length; i++) if (a[i] !== b[i]) return a.charCodeAt(i) - b.charCodeAt(i);
    return a.length - b.length;
  },
  compareToIgnoreCase(other) { return string(this.$text.toLowerCase()).compareTo(String(other).toLowerCase()); },
  hashCode() { return this.$text.split('').reduce((hash, unit) => (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0, 0); },
  contains(part) { return this.$text.includes(part); },
  startsWith(part, from) { return this.$text.startsWith(part, from); },
  matches(pattern) { return native.matches(this.$text, pattern); },

  // Java's characters are numbers in a script.
  charAt(index) { return this.substring(index, index + 1).$text.charCodeAt(0); },
  substring(from, to = this.$text.length) {
    if (from < 0 || to > this.$text.length || compare(+from, +to) > 0) fail(`substring(${from}, ${to}) is out of range for "${this}"`);
    return string(this.$text.substring(from, to));
  },
  trim() { return string(this.$text.replace(/^[\0- ]+|[\0- ]+$/g, '')); },
  toUpperCase() { return string(this.$text.toUpperCase()); },
  toLowerCase() { return string(this.$text.toLowerCase()); },
  concat(other) { return string(this.$text + other); },
  replace(part, by) {
    return string(part instanceof RegExp ? this.$text.replace(part, by) : this.$text.split(String(part)).join(String(by)));
  },
  replaceAll(pattern, by) { return string(native.replaceAll(this.$text, pattern, by)); },
  replaceFirst(pattern, by) { return string(native.replaceFirst(this.$text, pattern, by)); },
  split(pattern, limit = 0) {
    return (pattern instanceof RegExp ? this.$text.split(pattern) : native.split(this.$text, pattern, limit)).map(string);
  },
  getBytes(encoding = '') { return native.encode(this.$text, encoding); },
};

return {prototype: Object.setPrototypeOf(prototype, refusing('java.lang.String', String.prototype))};
