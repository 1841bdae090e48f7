// The part of the JavaScript step's library that is written in JavaScript. Each file is the body of a function.
const rules = [
  'no-compare-neg-zero', 'no-cond-assign', 'no-const-assign', 'no-constant-binary-expression', 'no-dupe-args',
  'no-dupe-class-members', 'no-dupe-else-if', 'no-dupe-keys', 'no-duplicate-case', 'no-fallthrough',
  'no-invalid-regexp', 'no-loss-of-precision', 'no-redeclare', 'no-self-assign', 'no-undef', 'no-unreachable',
  'no-unsafe-negation', 'no-unused-vars', 'no-var', 'prefer-const', 'use-isnan', 'valid-typeof',
];

export default [{
  files: ['src/**/*.js'],
  languageOptions: {sourceType: 'commonjs', globals: {native: 'readonly'}},
  rules: Object.fromEntries(rules.map((rule) => [rule, 'error'])),
}];
