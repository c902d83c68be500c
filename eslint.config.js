import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv*/", "build/", "dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["chalicelib/**"], languageOptions: { globals: globals.browser } },
  { files: ["chalicelib/web/**"], languageOptions: { sourceType: "script" } },
  { files: ["chalicelib/platforms/**"], languageOptions: { globals: { chrome: "readonly" } } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
