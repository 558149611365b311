import js from "@eslint/js";
import next from "@next/eslint-plugin-next";
import { createTypeScriptImportResolver } from "eslint-import-resolver-typescript";
import { importX } from "eslint-plugin-import-x";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import tseslint from "typescript-eslint";

const tests = ["**/*.test.{ts,tsx}", "test/**", "e2e/**"];

/** A layer imports only from those after it. */
const layers = ["app", "server/interfaces", "server/core", "server/providers", "server/platform"];

/** English that would reach the page without `t`: a capitalized word, or two words. */
const english = "/^(?!Toolgate$|Ctrl )([A-Z][a-z]+\\b|.*[a-z]{2},? [a-z]{2})/";
const textAttribute =
  "JSXAttribute[name.name=/^(label|title|description|hint|placeholder|legend|consequence|prompt|summary|alt|aria-label|disabledReason|[a-z]+Label)$/]";
const shownExpression = `:matches(JSXElement, JSXFragment, ${textAttribute}) > JSXExpressionContainer`;
const branch = ":matches(ConditionalExpression, LogicalExpression)";
const bareEnglish = [
  "JSXElement:not([openingElement.name.name=/^(code|pre|Kbd)$/]) > JSXText[value=/\\b(?!Toolgate\\b)[A-Za-z][a-z]+\\b/]",
  "JSXFragment > JSXText[value=/[a-z]{2}/]",
  `${textAttribute} > Literal[value=${english}]`,
  ...[shownExpression, `${shownExpression} > ${branch}`, `${shownExpression} > ${branch} > ${branch}`].flatMap(
    (parent) => [
      `${parent} > Literal[value=${english}]`,
      `${parent} > TemplateLiteral > TemplateElement[value.raw=/[A-Z][a-z]+ | [a-z]{2}/]`,
    ],
  ),
];

const layerZones = layers.slice(1).map((layer, index) => ({
  target: layer,
  from: [...layers.slice(0, index + 1), "components", "server/main.ts"],
  message: `Imports point one way: ${layers.join(" → ")}.`,
}));

export default defineConfig(
  globalIgnores([".next", "dist", "next-env.d.ts", "server/**/generated", "playwright-report", "test-results"]),
  js.configs.recommended,
  {
    name: "types",
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      eqeqeq: ["error", "smart"],
      // The compiler knows the globals, in the scripts' JavaScript too.
      "no-undef": "off",
      "@typescript-eslint/no-confusing-void-expression": [
        "error",
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    name: "imports",
    ignores: tests,
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts", ".tsx", ".js"],
      "import-x/parsers": { "@typescript-eslint/parser": [".ts", ".tsx"] },
      "import-x/ignore": ["node_modules", "/generated/"],
      "import-x/resolver-next": [createTypeScriptImportResolver()],
    },
    rules: {
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "import-x/no-restricted-paths": [
        "error",
        {
          basePath: import.meta.dirname,
          zones: [
            ...layerZones,
            { target: "components", from: "app", message: "Pages use components, not the reverse." },
          ],
        },
      ],
      // `import { type X }` would still load the module, and so slip past the rules that let types through.
      "@typescript-eslint/no-import-type-side-effects": "error",
    },
  },
  {
    name: "components stay out of the server",
    files: ["components/**/*.{ts,tsx}"],
    ignores: tests,
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        {
          patterns: [
            {
              regex:
                "^(@/|(\\.\\./)+)server/(?!platform/(json|result-path)$|core/clients/|core/wallet/money$|providers/(x402/chains|openapi/binding)$|core/workflows/(limits|workflow|wiring/(references|resolve))$|providers/connectors/(kinds|limits)$)",
              allowTypeImports: true,
              message: "Components run in the browser: import only types from the server.",
            },
          ],
        },
      ],
    },
  },
  {
    name: "dashboard",
    files: ["{app,components}/**/*.{ts,tsx}"],
    extends: [reactHooks.configs.flat.recommended, next.configs["core-web-vitals"]],
  },
  {
    name: "translated text",
    files: ["{app,components}/**/*.tsx"],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...bareEnglish.map((selector) => ({ selector, message: "Pass text through `t`: see docs/languages.md." })),
      ],
    },
  },
  {
    name: "outside the compiler's project",
    files: [...tests.map((pattern) => [pattern, "**/*.{ts,tsx,js}"]), "*.config.js"],
    extends: [tseslint.configs.disableTypeChecked],
    rules: {
      "@typescript-eslint/no-explicit-any": "off",
      "@typescript-eslint/no-non-null-assertion": "off",
      // Playwright and Vitest fixtures have to start with a destructuring, even an empty one.
      "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }],
    },
  },
);
