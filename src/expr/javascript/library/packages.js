// Packages.java.util.Date and the like. A class's module is loaded when it is first named.

const CLASSES = {
  java_lang: {
    'java.lang': 'Object String StringBuilder StringBuffer Character Boolean Integer Long Short Double Float Math System ' +
        'Exception RuntimeException IllegalArgumentException',
    'java.lang.reflect': 'Array',
  },
  java_math: {'java.math': 'BigDecimal BigInteger RoundingMode'},
  java_calendar: {'java.util': 'Date Calendar GregorianCalendar Locale TimeZone', 'java.sql': 'Timestamp'},
  java_text: {
    'java.text': 'DateFormat SimpleDateFormat NumberFormat DecimalFormat DecimalFormatSymbols Normalizer',
    'java.util.regex': 'Pattern',
  },
  java_collections: {'java.util': 'ArrayList LinkedList Vector HashMap LinkedHashMap Hashtable HashSet LinkedHashSet Arrays'},
  java_codecs: {
    'java.net': 'URLEncoder URLDecoder',
    'java.nio.charset': 'StandardCharsets',
    'java.security': 'MessageDigest',
    'java.util': 'Base64 UUID',
    'org.apache.commons.codec.binary': 'Base64',
    'org.apache.commons.codec.digest': 'DigestUtils',
    'org.pentaho.di.core.encryption': 'Encr',
  },
  compatibility: {'org.pentaho.di.compatibility': 'Value'},
};

const modules = new Map();
for (const [module, packages] of Object.entries(CLASSES)) {
  for (const [path, names] of Object.entries(packages)) {
    for (const name of names.split(' ')) modules.set(`${path}.${name}`, module);
  }
}

function member(path, name) {
  const full = path === '' ? name : `${path}.${name}`;
  if (!modules.has(full)) return /^[A-Z]/.test(name) ? native.refuse(`the Java class ${full}`) : packageAt(full);
  return require(modules.get(full))[name];
}

function packageAt(path) {
  return new Proxy({}, {
    get: (known, name) => typeof name === 'symbol' ? () => `[JavaPackage ${path}]` : known[name] ??= member(path, name),
  });
}

const root = (name) => packageAt(name === 'Packages' ? '' : name);

return {
  root,
  // Follows a dotted name as far as a class's static member.
  check(name) {
    const [first, ...rest] = name.split('.');
    const last = rest.findIndex((part) => /^[A-Z]/.test(part)) + 1;
    rest.slice(0, last + 1).reduce((holder, part) => holder[part], root(first));
  },
};
