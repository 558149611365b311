import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const integrationTests = "**/*.integration.test.ts";
const connectorTests = "**/*.servers.test.ts";
const packageTests = "**/*.package.test.ts";
const notTests = ["**/node_modules/**", ".git/**", ".next/**", "dist/**", "e2e/**"];

export default defineConfig({
  resolve: { alias: [{ find: /^@\//, replacement: fileURLToPath(new URL(".", import.meta.url)) }] },
  test: {
    // A test and its server mostly take turns, so the default leaves one of two cores idle.
    maxWorkers: "100%",
    // Tests reach only local servers, whatever proxy the shell names.
    env: { HTTPS_PROXY: "", https_proxy: "", HTTP_PROXY: "", http_proxy: "" },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["**/*.test.ts"],
          exclude: [...notTests, integrationTests, connectorTests, packageTests],
        },
      },
      {
        extends: true,
        test: {
          name: "integration",
          include: [integrationTests],
          exclude: notTests,
          globalSetup: "scripts/integration-setup.js",
          testTimeout: 90_000,
          hookTimeout: 120_000,
        },
      },
      {
        extends: true,
        test: {
          name: "servers",
          include: [connectorTests],
          exclude: notTests,
          globalSetup: ["scripts/lib/test-servers.js", "scripts/integration-setup.js"],
          testTimeout: 120_000,
          hookTimeout: 180_000,
        },
      },
      {
        extends: true,
        test: {
          name: "package",
          include: [packageTests],
          exclude: notTests,
          testTimeout: 900_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
