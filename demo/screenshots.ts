import { statSync } from "node:fs";
import { chromium, type Page } from "@playwright/test";
import { inProject } from "@/scripts/lib/project.js";
import { provideBrowser } from "@/scripts/lib/test-browser.js";
import { launchDemo } from "./launch";

/** Each opens its view, and waits for what arrives last. */
const pictures: Record<string, (page: Page) => Promise<void>> = {
  async overview(page) {
    await page.goto("/overview");
    await page.getByText(/last month$/).waitFor();
  },
  async approval(page) {
    await page.goto("/approvals", { waitUntil: "networkidle" });
    await page.getByRole("button", { name: "deploys_deploy" }).first().click();
    await page.locator("[data-peek]").getByRole("button", { name: "Approve" }).waitFor();
  },
  async skill(page) {
    await page.goto("/skills");
    await page.getByRole("link", { name: "handle-refund" }).click();
    await page.locator(".cm-content").waitFor();
    await page.getByRole("heading", { name: "Handle a refund request" }).waitFor();
  },
  async workflow(page) {
    await page.goto("/workflows");
    await page.getByRole("link", { name: "Refund a double charge" }).click();
    await page.getByRole("link", { name: "billing_refund" }).waitFor();
  },
};

const browser = await chromium.launch({ executablePath: await provideBrowser() });
const demo = await launchDemo();
try {
  const viewport = { width: 1280, height: 720 };
  const page = await browser.newPage({ baseURL: demo.url, viewport, locale: "en-US", reducedMotion: "reduce" });
  await page.goto("/sign-in", { waitUntil: "networkidle" });
  await page.getByLabel("Email").fill(demo.email);
  await page.getByLabel("Password").fill(demo.password);
  await page.keyboard.press("Enter");
  await page.waitForURL("/");
  for (const [name, open] of Object.entries(pictures)) {
    await open(page);
    // The counts in the sidebar arrive last.
    await page.getByRole("link", { name: /^Approvals \d/ }).waitFor();
    await page.mouse.move(0, 0);
    const path = inProject("docs", "images", `${name}.webp`);
    await page.screenshot({ path, type: "webp", quality: 80 });
    console.log(`docs/images/${name}.webp  ${Math.round(statSync(path).size / 1000)} kB`);
  }
} finally {
  await browser.close();
  await demo.stop();
}
