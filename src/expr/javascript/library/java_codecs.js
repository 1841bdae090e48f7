// URL and Base64 encoding, digests, UUIDs and Kettle's stored passwords.

const {javaClass, statics, string, fail} = require('java');

const bytesOf = (value) => value instanceof Int8Array ? value : native.encode(String(value), 'UTF-8');
const hex = (bytes) => Array.from(bytes, (byte) => (byte & 255).toString(16).padStart(2, '0')).join('');

const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

// Cuts a run of numbers of `from` bits into numbers of `to` bits. What is left over is filled up with zeros.
function regroup(numbers, from, to) {
  const result = [];
  let bits = 0, count = 0;
  for (const number of numbers) {
    bits = (bits << from | number & (1 << from) - 1) & 0xffff;
    for (count += from; count >= to; count -= to) result.push(bits >> count - to & (1 << to) - 1);
  }
  return count > 0 && to < from ? [...result, bits << to - count & (1 << to) - 1] : result;
}

function toBase64(value) {
  const text = regroup(bytesOf(value), 8, 6).map((digit) => ALPHABET[digit]).join('');
  return text.padEnd(Math.ceil(text.length / 4) * 4, '=');
}

function fromBase64(value) {
  const digits = Array.from(bytesOf(value), (byte) => ALPHABET.indexOf({45: '+', 95: '/'}[byte] ?? String.fromCharCode(byte)));
  return Int8Array.from(regroup(digits.filter((digit) => digit >= 0), 6, 8));
}

class MessageDigest {
  constructor(algorithm) { Object.assign(this, {$algorithm: String(algorithm), $parts: []}); }
  update(bytes, from = 0, length = bytes.length) { this.$parts.push(Array.from(bytes).slice(from, from + length)); }
  reset() { this.$parts = []; }
  digest(bytes = []) {
    this.update(bytes);
    return native.digest(this.$parts.splice(0).flat(), this.$algorithm);
  }
}

const hexDigest = (algorithm) => (value) => string(hex(native.digest(bytesOf(value), algorithm)));

return {
  URLEncoder: statics('java.net.URLEncoder', {
    encode: (text, encoding = '') => string(String(text)
        .replace(/[^\w.* -]+/g, (run) => hex(native.encode(run, encoding)).toUpperCase().replace(/../g, '%$&'))
        .replace(/ /g, '+')),
  }),
  URLDecoder: statics('java.net.URLDecoder', {
    decode: (text, encoding = '') => string(String(text).replace(/\+/g, ' ').replace(/(%[0-9a-f]{2})+|%/gi, (run) =>
      run === '%' ? fail(`"${text}" has a % without two hexadecimal digits`) : native.decode(run.split('%').slice(1).map((pair) => parseInt(pair, 16)), encoding))),
  }),
  StandardCharsets: statics('java.nio.charset.StandardCharsets', {UTF_8: 'UTF-8', ISO_8859_1: 'ISO-8859-1', US_ASCII: 'US-ASCII'}),
  // It serves both java.util and Apache Commons.
  Base64: statics('Base64', {
    getEncoder: () => ({encode: (value) => bytesOf(toBase64(value)), encodeToString: (value) => string(toBase64(value))}),
    getDecoder: () => ({decode: fromBase64}),
    encodeBase64: (value) => bytesOf(toBase64(value)),
    encodeBase64String: (value) => string(toBase64(value)),
    decodeBase64: fromBase64,
  }),
  MessageDigest: javaClass('java.security.MessageDigest', MessageDigest, {getInstance: (algorithm) => new MessageDigest(algorithm)}),
  DigestUtils: statics('DigestUtils', {
    md5Hex: hexDigest('MD5'), shaHex: hexDigest('SHA-1'), sha1Hex: hexDigest('SHA-1'), sha256Hex: hexDigest('SHA-256'), sha512Hex: hexDigest('SHA-512'),
  }),
  UUID: statics('java.util.UUID', {
    randomUUID() {
      const bytes = native.randomBytes();
      bytes[6] = bytes[6] & 0x0f | 0x40;
      bytes[8] = bytes[8] & 0x3f | 0x80;
      return string(hex(bytes).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));
    },
  }),
  Encr: statics('Encr', {
    decryptPassword: (stored) => string(native.revealPassword(`Encrypted ${stored}`)),
    decryptPasswordOptionallyEncrypted: (stored) => string(native.revealPassword(stored)),
  }),
};
