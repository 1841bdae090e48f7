// previous_result and rows, in the JavaScript job entry.

const {javaClass, string} = require('java');
const {RowMetaAndData} = require('row_meta');
const {ArrayList, HashMap} = require('java_collections');

function resultFile({name, origin, comment}) {
  const baseName = () => string(name.slice(name.lastIndexOf('/') + 1));
  const file = {getName: () => ({getBaseName: baseName, getURI: () => string(name), toString: () => name}), toString: () => name};
  return {$name: name, getFile: () => file, getOrigin: () => string(origin), getComment: () => string(comment), toString: () => name};
}

class Result {
  // `state` has Kettle's names for the counts. The entry reads it back afterwards.
  constructor(state, readRows, files) {
    Object.assign(this, {$state: state, $readRows: readRows, $rows: null, $files: new HashMap()});
    for (const file of files) this.$files.put(file.name, resultFile(file));
    for (const name of Object.keys(state)) {
      this[`get${name}`] = () => typeof state[name] === 'string' ? string(state[name]) : state[name];
      this[`set${name}`] = (value) => { state[name] = value; };
    }
  }
  getRows() {
    return this.$rows ??= new ArrayList(this.$readRows().map(([meta, data], index) => Object.assign(new RowMetaAndData(meta, data), {$index: index})));
  }
  setRows(rows) { this.$rows = rows ?? new ArrayList(); }
  getResultFiles() { return this.$files; }
  getResultFilesList() { return this.$files.values(); }
  // What the script has left: the rows by their first positions, or null if it never asked for them.
  $keptRows() { return this.$rows && [...this.$rows].map((row) => row.$index); }
}

return {Result: javaClass('Result', Result)};
