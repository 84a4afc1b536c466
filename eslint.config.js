const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["build/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { files: ["flame/viewer/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["*.js", "bench/*.js", "tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
