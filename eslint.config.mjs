// Settings for scripts/lint, which installs these packages outside the project.
import { createRequire } from "node:module";

const require = createRequire(`${process.env.LINT_MODULES}/`);

export default [
  require("@eslint/js").configs.recommended,
  { languageOptions: { globals: require("globals").browser }, rules: { eqeqeq: "error", "prefer-const": "error" } },
];
