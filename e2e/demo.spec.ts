import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { launchDemo, type RunningDemo } from "../demo/launch";
import { restClient, signIn, trpcClient } from "../test/support/clients";
import { audit } from "./support/audit";
import { test as base, untilInteractive, visit } from "./support/fixtures";
import { auditKeyboard } from "./support/keyboard";
import { loadedLibraries } from "./support/libraries";
import { button } from "./support/locators";
import { routes, routesOutsideDemo, tour } from "./support/tour";

// The demo is these tests' server.
const test = base.extend({ baseURL: ({}, use) => use(undefined) });

let demo: RunningDemo;
let realFolder: string;

test.beforeAll(async ({}, { project, workerIndex }) => {
  test.setTimeout(360_000);
  realFolder = join(project.outputDir, `real-instance-${workerIndex}`);
  mkdirSync(realFolder, { recursive: true });
  // A server that read any of these would write to the folder, or refuse to start.
  const real = { HOME: realFolder, TOOLGATE_DATA_DIR: realFolder, DATABASE_URL: "real", TOOLGATE_SMTP_URL: "real" };
  demo = await launchDemo(real);
});

test.afterAll(() => demo.stop());

const expectBanner = (page: Page) => expect(page.getByRole("complementary", { name: "Demo" })).toBeInViewport();

async function signInByForm(page: Page) {
  await visit(page, demo.url);
  await page.getByLabel("Email").fill(demo.email);
  await page.getByLabel("Password").fill(demo.password);
  await button(page, "Sign in").click();
  await page.waitForURL(`${demo.url}/`);
  await untilInteractive(page);
}

/** Loads each page of the tour afresh, and has it checked. */
async function takeTour(page: Page, check: (route: string) => Promise<void>) {
  const { url } = demo;
  const owner = trpcClient(url, await signIn(url, { email: demo.email, password: demo.password }));
  const answerOf = (answer: { error?: unknown }) => (expect(answer.error).toBeUndefined(), answer);
  const api = async (operation: string, input = {}) => answerOf(await owner.query(operation, input));
  const change = async (operation: string, input: object) => answerOf(await owner.mutate(operation, input));
  // Those that sign out come last.
  for (const [route, { address = route, signedOut }] of Object.entries(tour)) {
    await test.step(route, async () => {
      if (signedOut) await page.context().clearCookies({ name: /session/ });
      await visit(page, new URL(typeof address === "string" ? address : await address({ url, api, change }), url).href);
      await check(route);
    });
  }
}

test("the tour has every page under app/", () => {
  expect([...Object.keys(tour), ...routesOutsideDemo].toSorted()).toEqual(routes.toSorted());
});

test("every page is filled, passes the audit, works by keyboard and loads only its own libraries", async ({ page }) => {
  test.setTimeout(900_000);
  await signInByForm(page);
  await takeTour(page, async (route) => {
    const { shows, ask, loads = [] } = tour[route]!;
    const name = `demo${route.replace(/\W+/g, "-")}`;
    const expectSample = () => expect.soft(page.getByRole("main"), route).toContainText(shows);
    await expectBanner(page);
    if (!ask) await expectSample();
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    await auditKeyboard(page, route);
    if (ask) await ask(page).then(expectSample);
    await audit(page, name);
    expect.soft(await loadedLibraries(page), route).toEqual(loads);
  });
});

test("in Japanese, every page has its words translated and fits a phone", async ({ page }) => {
  test.slow();
  await signInByForm(page);
  await page.context().addCookies([{ name: "toolgate-language", value: "ja", url: demo.url }]);
  await page.setViewportSize({ width: 390, height: 800 });
  await takeTour(page, async (route) => {
    // Such a page is headed by the name of what it shows.
    const words = page.locator(route.includes("[") || route === "/policies/edit" ? "main" : "h1");
    await expect.soft(words, route).toHaveText(/[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Han}]/u);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), route).toBeLessThanOrEqual(390);
  });
});

test("the demo has a past, takes calls, and leaves nothing behind", async ({ page }) => {
  await signInByForm(page);
  await visit(page, `${demo.url}/skills`);
  await page.getByRole("link", { name: "handle-refund" }).click();
  // The editor's last row, which the banner must not push out of the window.
  await expect(page.getByRole("link", { name: "Download file" })).toBeInViewport({ ratio: 1 });
  await visit(page, `${demo.url}/overview?days=30`);
  await expect(page.getByText(/^[\d,]+ last month$/)).toBeVisible();

  const { body } = await restClient(demo.url, demo.apiKey)("POST /tools/call/helpdesk_get_ticket", {
    arguments: { ticket_id: "T-102" },
  });
  expect(body.result).toMatchObject({ id: "T-102", status: "open" });

  // The page polls, and would otherwise meet the stopped server.
  await page.close();
  expect(existsSync(demo.dataDir)).toBe(true);
  await demo.stop();
  expect(existsSync(demo.dataDir)).toBe(false);
  expect(readdirSync(realFolder)).toEqual([]);
});
