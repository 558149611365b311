import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e",
  // Each test runs a server and a browser, which mostly take turns, so two tests fill two cores.
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    // The audit would otherwise judge the contrast of text that is still fading in.
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: { executablePath: process.env.TOOLGATE_TEST_BROWSER || undefined, args: ["--disable-quic"] },
  },
});
