// Kettle's descriptions of rows and fields.

const {javaClass, string, fail} = require('java');
require('rhino');

const TYPES = ['None', 'Number', 'String', 'Date', 'Boolean', 'Integer', 'BigNumber', 'Serializable', 'Binary', 'Timestamp', 'Internet Address'];
const READABLE = ['Number', 'String', 'Date', 'Boolean', 'Integer', 'BigNumber', 'Binary'];
const optional = (text) => text === '' ? null : string(text);

class ValueMeta {
  constructor(field, convert) { Object.assign(this, {$field: field, $convert: convert}); }
  getName() { return string(this.$field.name); }
  getType() { return this.$field.type; }
  getTypeDesc() { return string(TYPES[this.$field.type]); }
  getLength() { return this.$field.length; }
  getPrecision() { return this.$field.precision; }
  getConversionMask() { return optional(this.$field.mask); }
  getOrigin() { return optional(this.$field.origin); }
  getComments() { return optional(this.$field.comments); }
  isNumeric() { return this.isInteger() || this.isNumber() || this.isBigNumber(); }
  isNull(value) { return value === null || (this.isString() && value == ''); }
  toString() { return `${this.$field.name} ${TYPES[this.$field.type]}`; }
}

class RowMeta {
  constructor(fields, convert) { this.$fields = fields.map((field, index) => new ValueMeta(field, (value, type) => convert(index, value, type))); }
  size() { return this.$fields.length; }
  isEmpty() { return this.size() === 0; }
  getValueMeta(index) { return this.$fields[index] ?? null; }
  getValueMetaList() { return require('java_collections').ArrayList(this.$fields); }
  getFieldNames() { return this.$fields.map((field) => field.getName()); }
  indexOfValue(name) { return this.$fields.findIndex((field) => field.$field.name.toLowerCase() === String(name).toLowerCase()); }
  searchValueMeta(name) { return this.getValueMeta(this.indexOfValue(name)); }
  isNull(row, index) { return this.$fields[index].isNull(row[index]); }
  toString() { return this.$fields.map((field) => `[${field}]`).join(', '); }
}

// A row with its description, as a job's result holds them.
class RowMetaAndData {
  constructor(meta, data) { Object.assign(this, {$meta: meta, $data: data}); }
  getRowMeta() { return this.$meta; }
  getData() { return this.$data; }
  size() { return this.$meta.size(); }
  getValueMeta(index) { return this.$meta.getValueMeta(index); }
  toString() { return this.$data.map((value, index) => `[${this.getString(index, 'null')}]`).join(', '); }
}

for (const name of READABLE) {
  const type = TYPES.indexOf(name), get = `get${name}`;
  ValueMeta.prototype[`is${name}`] = function () { return this.$field.type === type || (name === 'Date' && TYPES[this.$field.type] === 'Timestamp'); };
  ValueMeta.prototype[get] = function (value) { return this.$convert(value, type); };
  // The field is given by index or by name, and the default stands in for NULL.
  RowMeta.prototype[get] = function (row, field, otherwise = null) {
    const index = typeof field === 'number' || field instanceof Number ? +field : this.indexOfValue(field);
    const value = (this.$fields[index] ?? fail(`the row has no field ${field}`))[get](row[index]) ?? otherwise;
    return name === 'String' ? string(value) : value;
  };
  RowMetaAndData.prototype[get] = function (field, otherwise) { return this.$meta[get](this.$data, field, otherwise); };
}

javaClass('ValueMeta', ValueMeta, Object.fromEntries(TYPES.map((name, type) => [`TYPE_${name.toUpperCase()}`, type])));
javaClass('RowMeta', RowMeta);
javaClass('RowMetaAndData', RowMetaAndData);

return {TYPES, RowMetaAndData, of: (fields, convert) => new RowMeta(fields, convert)};
