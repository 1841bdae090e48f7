// What Rhino adds to the standard objects.

function extend(type, methods) {
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(type.prototype, name, {value, writable: true});
}

const nativeReplaceAll = String.prototype.replaceAll;
extend(String, {
  equals(other) { return String(this) === String(other); },
  equalsIgnoreCase(other) { return this.toLowerCase() === String(other).toLowerCase(); },
  // In Rhino only Java's strings have it, so a text is a pattern.
  replaceAll(pattern, by) {
    if (pattern instanceof RegExp) return nativeReplaceAll.call(this, pattern, by);
    return native.replaceAll(this, pattern, by);
  },
});
// Numbers also stand for java.lang.Long and Double.
extend(Number, {
  intValue() { return Math.trunc(this); },
  longValue() { return Math.trunc(this); },
  doubleValue() { return +this; },
  floatValue() { return Math.fround(this); },
  equals(other) { return other !== null && +this === +other; },
  compareTo(other) { return Math.sign(this - other); },
});

const construct = (type, [pattern, flags]) => new type(pattern === undefined || pattern instanceof type ? pattern : native.withWideWords(pattern), flags);
globalThis.RegExp = new Proxy(RegExp, {construct, apply: (type, self, values) => construct(type, values)});

let recording = false;

return {
  // The values that `for each` visits.
  each(values) {
    if (values === null || values === undefined) return [];
    return Symbol.iterator in Object(values) ? values : Object.values(values);
  },

  // Keeps RegExp.$1 and the like. All matching goes through exec once that is replaced.
  recordMatches() {
    if (recording) return;
    recording = true;
    const exec = RegExp.prototype.exec;
    RegExp.prototype.exec = function (text) {
      const match = exec.call(this, text);
      if (match === null) return null;
      RegExp.lastMatch = match[0];
      for (let group = 1; group <= 9; group++) RegExp['$' + group] = match[group] ?? '';
      return match;
    };
  },
};
