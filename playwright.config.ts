import { defineConfig } from "@playwright/test";

// `mcp-remote` derives its callback's port from the gateway's random one, and can land on one that browsers refuse.
const blockedPorts = [3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080];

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
    launchOptions: {
      executablePath: process.env.TOOLGATE_TEST_BROWSER || undefined,
      args: ["--disable-quic", `--explicitly-allowed-ports=${blockedPorts.join()}`],
    },
  },
});
