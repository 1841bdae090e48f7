// java.util's lists, sets and maps. Sets and maps keep the order of insertion, where Java's hash order is arbitrary.

const {javaClass, statics, string, unwrap, fail} = require('java');
require('rhino');

// A script's strings come back out as Java's.
const stored = (value) => typeof value === 'string' || value instanceof String ? string(value) : value;
const listed = (values) => `[${[...values].map((value) => typeof value === 'number' ? native.printDouble(value) : String(value)).join(', ')}]`;

class Collection {
  size() { return this.toArray().length; }
  isEmpty() { return this.size() === 0; }
  addAll(values) { [...values].forEach((value) => this.add(value)); }
  toArray() { return [...this]; }
  toString() { return string(listed(this)); }
  [Symbol.toPrimitive]() { return listed(this); }
  iterator() {
    const values = this.toArray();
    let next = 0;
    return {hasNext: () => next < values.length, next: () => next < values.length ? values[next++] : fail('No such element')};
  }
}
javaClass('java.util.Collection', Collection);

class List extends Collection {
  constructor(values) {
    super();
    this.$items = typeof values === 'object' && !(values instanceof Number) ? [...values].map(stored) : [];
  }
  $checked(index) { return index >= 0 && index < this.$items.length ? Math.trunc(index) : fail(`Index: ${index}, Size: ${this.size()}`); }
  size() { return this.$items.length; }
  get(index) { return this.$items[this.$checked(index)]; }
  set(index, value) { return this.$items.splice(this.$checked(index), 1, stored(value))[0]; }
  add(...values) {
    if (values.length === 2) this.$items.splice(values[0], 0, stored(values[1]));
    else this.$items.push(stored(values[0]));
    return true;
  }
  remove(which) {
    if (typeof which === 'number') return this.$items.splice(this.$checked(which), 1)[0];
    return this.contains(which) && this.$items.splice(this.indexOf(which), 1).length === 1;
  }
  indexOf(value) { return this.$items.findIndex((item) => unwrap(item) === unwrap(value)); }
  contains(value) { return this.indexOf(value) >= 0; }
  clear() { this.$items = []; }
  [Symbol.iterator]() { return this.$items.values(); }
}

class HashSet extends Collection {
  constructor(values) {
    super();
    this.$items = new Map();
    this.addAll(new List(values));
  }
  size() { return this.$items.size; }
  add(value) { return this.size() < this.$items.set(unwrap(value), stored(value)).size; }
  remove(value) { return this.$items.delete(unwrap(value)); }
  contains(value) { return this.$items.has(unwrap(value)); }
  clear() { this.$items.clear(); }
  [Symbol.iterator]() { return this.$items.values(); }
}

class HashMap {
  constructor(other) { this.$entries = new Map(other?.$entries); }
  size() { return this.$entries.size; }
  isEmpty() { return this.size() === 0; }
  containsKey(key) { return this.$entries.has(unwrap(key)); }
  containsValue(value) { return this.values().contains(value); }
  get(key) { return this.getOrDefault(key, null); }
  getOrDefault(key, otherwise) { return (this.$entries.get(unwrap(key)) ?? [key, otherwise])[1]; }
  put(key, value) {
    const previous = this.get(key);
    this.$entries.set(unwrap(key), [stored(key), stored(value)]);
    return previous;
  }
  remove(key) {
    const previous = this.get(key);
    this.$entries.delete(unwrap(key));
    return previous;
  }
  clear() { this.$entries.clear(); }
  $each(pick) { return [...this.$entries.values()].map(([key, value]) => pick(key, value)); }
  keySet() { return new HashSet(this.$each((key) => key)); }
  values() { return new List(this.$each((key, value) => value)); }
  entrySet() { return new List(this.$each((key, value) => ({getKey: () => key, getValue: () => value}))); }
  toString() { return string(`{${this.$each((key, value) => `${key}=${value}`).join(', ')}}`); }
  [Symbol.toPrimitive]() { return this.toString().$text; }
}

const list = javaClass('java.util.List', List), set = javaClass('java.util.Set', HashSet), map = javaClass('java.util.Map', HashMap);

return {
  ArrayList: list, LinkedList: list, Vector: list,
  HashSet: set, LinkedHashSet: set,
  HashMap: map, LinkedHashMap: map, Hashtable: map,
  Arrays: statics('java.util.Arrays', {
    asList: (...values) => new List(Array.isArray(values[0]) ? values[0] : values),
    toString: (values) => string(listed(values)),
  }),
};
