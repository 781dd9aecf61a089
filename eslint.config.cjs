// SPDX-License-Identifier: LGPL-2.1-or-later
// The report's scripts become one, so each sees the top-level names of the others.
const fs = require("node:fs");
const js = require("@eslint/js");
const globals = require("globals");

const folder = `${__dirname}/tools/report/page`;
const scripts = fs.readdirSync(folder).filter((name) => name.endsWith(".js"));

function namesOutside(script) {
  const texts = scripts.filter((name) => name !== script).map((name) => fs.readFileSync(`${folder}/${name}`));
  const names = texts.join("\n").matchAll(/^(?:async function|function|class|const|let) (\w+)/gm);
  return Object.fromEntries([...names].map((match) => [match[1], "readonly"]));
}

module.exports = [
  js.configs.recommended,
  { files: ["eslint.config.cjs"], languageOptions: { globals: globals.node } },
  ...scripts.map((script) => ({
    files: [`tools/report/page/${script}`],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, ...namesOutside(script) } },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-unused-vars": ["error", { vars: "local" }],
    },
  })),
];
