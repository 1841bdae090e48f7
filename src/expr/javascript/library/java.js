// What the stand-ins for Java's classes share.

// JavaScript and Samovar probe for these, and must find them simply absent.
const PROBED = new Set(['toJSON', 'then', 'length', 'BYTES_PER_ELEMENT']);

// An object to end a prototype chain with, so that using a member that is missing stops the run and names it.
const refusing = (name, fallback = Object.prototype) => new Proxy(fallback, {
  get(target, key, self) {
    if (key in target || typeof key === 'symbol' || key[0] === '$' || PROBED.has(key)) return Reflect.get(target, key, self);
    return native.refuse(`the member ${key} of ${name}`);
  },
});

// Makes a class act as a Java one does in Rhino: `new` is optional, and instances see the static members.
function javaClass(name, type, statics = {}) {
  Object.assign(type, statics);
  for (const key of Object.keys(statics)) if (!(key in type.prototype)) Object.defineProperty(type.prototype, key, {value: statics[key]});
  if (Object.getPrototypeOf(type) === Function.prototype) {
    Object.setPrototypeOf(type, refusing(name, Function.prototype));
    Object.setPrototypeOf(type.prototype, refusing(name));
  }
  return new Proxy(type, {apply: (target, self, values) => new target(...values)});
}

// A class whose instances `make` supplies.
const factory = (name, make, statics) => javaClass(name, function (...values) { return make(...values); }, statics);
// A class with only static members.
const statics = (name, members) => factory(name, () => native.refuse(`a constructor of ${name}`), members);

const string = (value) => value === null ? null : native.string(String(value));
// The primitive that stands for a value as a key, or in equals().
const unwrap = (value) => value === null || typeof value !== 'object' ? value : value.valueOf();
const compare = (a, b) => a < b ? -1 : a > b ? 1 : 0;
const fail = (message) => { throw new Error(message); };

return {refusing, javaClass, factory, statics, string, unwrap, compare, fail};
