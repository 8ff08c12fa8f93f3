// `npm run lint` runs this from the repository's root, so that it covers static/ too.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-shadow": "error" } },
  {
    // Tests run in Node, and hand functions to the browser.
    files: ["tests/browser/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, ...globals.worker } },
  },
  {
    files: ["static/**"],
    languageOptions: {
      sourceType: "script",
      globals: { ...globals.browser, ...globals.serviceworker, ...globals.worker, wasm_bindgen: "readonly" },
    },
  },
];
