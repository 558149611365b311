import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, mkdirSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { sections } from "../components/shell/destinations";
import { restClient } from "../test/support/clients";
import { audit } from "./support/audit";
import { test, untilInteractive, visit } from "./support/fixtures";
import { button } from "./support/locators";

/** For each page of the sidebar, something that only a sample puts there. */
const samples: Record<string, string | RegExp> = {
  "/": /Sample \w+ Agent/,
  "/services": "Helpdesk (sample)",
  "/tools": "helpdesk_",
  "/search": "PagerDuty",
  "/connections": "Own mailbox",
  "/workflows": "Refund a double charge",
  "/reports": "billing_get_invoice",
  "/spending": "library_search",
  "/ai": "sample-model",
  "/networks": "sample-office",
  "/skills": "handle-refund",
  "/context": "company.md",
  "/approvals": "billing_refund",
  "/connect": "Sample Terminal",
  "/apps": "Sample Editor",
  "/configuration": "Group Engineering",
  "/keys": "Laptop",
  "/emergency-stop": "Sample Import Agent",
  "/reference": "/tools/search",
  "/overview": "helpdesk_search_tickets",
  "/logs": "Sample Support Agent",
  "/alerts": "Sample Release Agent",
  "/usage": "50,000",
  "/members": "Sample Invitee",
  "/groups": "Engineering",
  "/access": "Sample Support Agent",
  "/policies": "mail_send",
  "/consent-rules": "Refunds over 100",
  "/directory": "Notion",
  "/management-policies": "Watch usage",
  "/history": "Sample Owner",
  "/settings": "Sample Company",
  "/settings/sso": "Sample Sign-on",
  "/organizations": "Sample Subsidiary",
};

const demoTest = test.extend<{ demo: { printed: string; realFolder: string; stop(): Promise<unknown> } }>({
  // The demo is this test's server.
  baseURL: ({}, use) => use(undefined),
  async demo({}, use, { outputDir: realFolder }) {
    mkdirSync(realFolder, { recursive: true });
    // A server that read any of these would write to the folder, or refuse to start.
    const real = { HOME: realFolder, TOOLGATE_DATA_DIR: realFolder, DATABASE_URL: "real", TOOLGATE_SMTP_URL: "real" };
    // Not through its script, which might start a build under the other tests.
    const child = spawn(process.execPath, ["--import", "tsx", "demo/main.ts"], {
      env: { ...process.env, ...real },
      stdio: ["ignore", "pipe", "pipe"],
    });
    child.stderr.pipe(process.stderr, { end: false });
    // Its server and its data-plane agent write to the same pipe, so this waits for their end too.
    const exited = once(child, "close");
    const stop = () => (child.kill("SIGINT"), exited);
    let printed = "";
    await new Promise((resolve, reject) => {
      child.stdout.on("data", (chunk) => (printed += chunk).includes("Ctrl+C") && resolve(printed));
      void exited.then(() => reject(new Error("The demo ended before it was ready.")));
    });
    await use({ printed, realFolder, stop });
    await stop();
  },
});

const expectBanner = (page: Page) => expect(page.getByRole("complementary", { name: "Demo" })).toBeInViewport();

// Out here, it also covers the seeding, which is over before the test's body starts.
test.slow();

demoTest("the demo is marked, fills every page, and leaves nothing behind", async ({ page, demo }) => {
  const [url, email, password, apiKey, dataDir] = [
    /ready at (http:\/\/[^/]+)/,
    /Email +(\S+)/,
    /Password +(\S+)/,
    /Bearer ([^"]+)/,
    /deletes (.+)\.\n/,
  ].map((pattern) => pattern.exec(demo.printed)![1]!) as [string, string, string, string, string];

  await visit(page, url);
  await expectBanner(page);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
  await page.waitForURL(`${url}/`);
  await untilInteractive(page);

  const paths = sections.flatMap(({ pages }) => pages.map(({ href }) => href));
  expect(paths.toSorted()).toEqual(Object.keys(samples).toSorted());
  for (const path of paths) {
    // Two pages show nothing until they are asked: about a tool, and for a plan.
    await visit(page, url + (path === "/access" ? "/access?tool=helpdesk_reply" : path));
    if (path === "/configuration") {
      await page.getByLabel("File to apply").fill("groups: []");
      await page.getByLabel("Delete what the file leaves out").check();
      await button(page, "Show the plan").click();
    }
    await expectBanner(page);
    await expect.soft(page.getByRole("main"), path).toContainText(samples[path]!);
  }
  await visit(page, `${url}/skills`);
  await page.getByRole("link", { name: "handle-refund" }).click();
  // The editor's last row, which the banner must not push out of the window.
  await expect(page.getByRole("link", { name: "Download file" })).toBeInViewport({ ratio: 1 });
  await visit(page, `${url}/overview?days=30`);
  await expect(page.getByText(/^[\d,]+ last month$/)).toBeVisible();
  await audit(page, "demo-overview");

  await test.step("in Japanese, every page has its heading translated and fits a phone", async () => {
    await page.context().addCookies([{ name: "toolgate-language", value: "ja", url }]);
    await page.setViewportSize({ width: 390, height: 800 });
    for (const path of paths) {
      await visit(page, url + path);
      await expect.soft(page.locator("h1"), path).toHaveText(/[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Han}]/u);
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), path).toBeLessThanOrEqual(390);
    }
  });

  const { body } = await restClient(url, apiKey)("POST /tools/call/helpdesk_get_ticket", {
    arguments: { ticket_id: "T-102" },
  });
  expect(body.result).toMatchObject({ id: "T-102", status: "open" });

  // The page polls, and would otherwise meet the stopped server.
  await page.close();
  expect(existsSync(dataDir)).toBe(true);
  await demo.stop();
  expect(existsSync(dataDir)).toBe(false);
  expect(readdirSync(demo.realFolder)).toEqual([]);
});
