// java.math, on Samovar's BigNumbers.

const {javaClass, statics, string, fail} = require('java');

const MODES = ['UP', 'DOWN', 'CEILING', 'FLOOR', 'HALF_UP', 'HALF_DOWN', 'HALF_EVEN', 'UNNECESSARY'];
const modes = (prefix) => Object.fromEntries(MODES.map((name, index) => [prefix + name, index]));
const {DOWN, UNNECESSARY} = modes('');

// All the digits of a double, as Java's constructor takes them.
function exactDigits(number) {
  let halvings = 0;
  for (; Number.isFinite(number) && !Number.isInteger(number); number *= 2) halvings++;
  return `${BigInt(number) * 5n ** BigInt(halvings)}E-${halvings}`;
}

const digitsOf = (value) => value.$digits ?? (typeof value === 'number' || value instanceof Number ? exactDigits(+value) : String(value));

class BigDecimal {
  constructor(value) { this.$decimal = native.decimal(digitsOf(value)); }
  $with(operation, other, context) {
    if (context !== undefined) native.refuse('java.math.MathContext');
    return new BigDecimal(native.calculate(this.$decimal, operation, digitsOf(other)));
  }
  add(other, context) { return this.$with('+', other, context); }
  subtract(other, context) { return this.$with('-', other, context); }
  multiply(other, context) { return this.$with('*', other, context); }
  remainder(other, context) { return this.$with('%', other, context); }
  divide(other, scale, mode) {
    if (scale === undefined) return this.$with('/', other);
    if (mode === undefined) return this.divide(other, this.scale(), scale);
    return new BigDecimal(native.divide(this.$decimal, digitsOf(other), scale, mode));
  }
  pow(exponent) { return Array.from({length: exponent}).reduce((product) => product.multiply(this), new BigDecimal(1)); }
  negate() { return this.multiply(-1); }
  abs() { return this.signum() < 0 ? this.negate() : this; }
  movePointLeft(places) { return this.movePointRight(-places); }
  movePointRight(places) { return this.multiply(`1E${places}`).setScale(Math.max(this.scale() - places, 0)); }
  setScale(scale, mode = UNNECESSARY) {
    const result = new BigDecimal(native.rescale(this.$decimal, scale, mode));
    return mode === UNNECESSARY && result.compareTo(this) !== 0 ? fail('Rounding necessary') : result;
  }
  stripTrailingZeros() { return new BigDecimal(native.stripZeros(this.$decimal)); }

  scale() { return native.scaleOf(this.$decimal); }
  precision() { return Math.max(this.$decimal.replace(/E.*|\D/g, '').replace(/^0+/, '').length, 1); }
  signum() { return this.$decimal[0] === '-' ? -1 : Number(/^[0.]*[1-9]/.test(this.$decimal)); }
  compareTo(other) { return this.subtract(other).signum(); }
  equals(other) { return other instanceof BigDecimal && this.$decimal === other.$decimal; }
  min(other) { return this.compareTo(other) <= 0 ? this : other; }
  max(other) { return this.compareTo(other) >= 0 ? this : other; }

  doubleValue() { return Number(this.$decimal); }
  floatValue() { return Math.fround(this.doubleValue()); }
  longValue() { return this.setScale(0, DOWN).doubleValue(); }
  intValue() { return this.longValue(); }
  toString() { return string(this.$decimal); }
  toPlainString() { return string(native.plainDecimal(this.$decimal)); }
  [Symbol.toPrimitive](hint) { return hint === 'number' ? this.doubleValue() : this.$decimal; }
  $toField() { return this.$decimal; }
}

const RADIX_PREFIXES = {2: '0b', 8: '0o', 10: '', 16: '0x'};

class BigInteger {
  constructor(value, more = 10) {
    if (typeof more === 'object' && 'length' in more) {
      this.$integer = BigInt(value) * Array.from(more).reduce((sum, byte) => sum * 256n + BigInt(byte & 255), 0n);
    } else {
      this.$integer = BigInt((RADIX_PREFIXES[more] ?? native.refuse(`a BigInteger in base ${more}`)) + value);
    }
  }
  add(other) { return new BigInteger(this.$integer + other.$integer); }
  subtract(other) { return new BigInteger(this.$integer - other.$integer); }
  multiply(other) { return new BigInteger(this.$integer * other.$integer); }
  divide(other) { return new BigInteger(this.$integer / other.$integer); }
  mod(other) { return new BigInteger((this.$integer % other.$integer + other.$integer) % other.$integer); }
  compareTo(other) { return Math.sign(Number(this.$integer - other.$integer)); }
  longValue() { return Number(BigInt.asIntN(64, this.$integer)); }
  intValue() { return Number(BigInt.asIntN(32, this.$integer)); }
  toString(radix = 10) { return string(this.$integer.toString(radix)); }
  [Symbol.toPrimitive](hint) { return hint === 'number' ? Number(this.$integer) : String(this.$integer); }
  $toField() { return String(this.$integer); }
}

return {
  BigDecimal: javaClass('java.math.BigDecimal', BigDecimal, {
    ...modes('ROUND_'), ZERO: new BigDecimal(0), ONE: new BigDecimal(1), TEN: new BigDecimal(10),
    valueOf: (number, scale) => new BigDecimal(scale === undefined ? number.$digits ?? native.printDouble(number) : `${number}E${-scale}`),
  }),
  BigInteger: javaClass('java.math.BigInteger', BigInteger, {valueOf: (number) => new BigInteger(number)}),
  RoundingMode: statics('java.math.RoundingMode', modes('')),
};
