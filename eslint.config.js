import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['dist', 'target', 'test-results'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['static/**', 'web/**'], languageOptions: { globals: globals.browser } },
  { files: ['bin/**', 'web/shrink/**'], languageOptions: { globals: globals.node } },
  // Tests run in Node, and hand functions to the browser.
  { files: ['tests/**', '*.config.js', 'web/bundle.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
