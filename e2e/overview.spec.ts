import { expect, type Page } from "@playwright/test";
import { signIn, trpcClient } from "../test/support/clients";
import { noteTools } from "../test/support/mcp-upstream";
import { organizationIdOf, writeRecords } from "../test/support/records";
import { audit } from "./support/audit";
import { signInAs, test, visit } from "./support/fixtures";
import { button, heading, rowsOf } from "./support/locators";
import { addAgent, addNotes, addPerson } from "./support/seed";

const dayMs = 86_400_000;

test.use({
  timezoneId: "Asia/Tokyo",
  upstreamOptions: {
    tools: [
      ...noteTools,
      {
        name: "sync",
        readOnly: true,
        run: (_args, _request, response) => void response.writeHead(503).end("The disk is full"),
      },
    ],
  },
});

test.beforeEach(({ rest, upstream }) => addNotes(rest, upstream, { default_access: "everyone" }));

const plot = (page: Page) => page.getByRole("group", { name: /^Calls by/ });
const callsInLog = (html: string) => Number(/>(\d+) calls?</.exec(html)?.[1] ?? 0);

test("a spike leads to the failed call and its cause, and each mark to its own rows", async ({
  dashboard: page,
  gateway,
  rest,
}) => {
  await visit(page, "/overview");
  await expect(page.getByText("No calls in the last 7 days")).toBeVisible();
  await audit(page, "overview-empty");

  const agent = await addAgent(gateway);
  const past = { organizationId: await organizationIdOf(gateway.storage), memberId: agent.id };
  await writeRecords(
    gateway.storage,
    [2.5, 4.5, 4.5, 9.5, 9.5, 11.5].map((daysAgo, index) => ({
      ...past,
      ...{ toolName: "notes_list", service: "notes", durationMs: 10 * (index + 1) },
      startedAt: new Date(Date.now() - daysAgo * dayMs),
    })),
  );
  await rest(`PUT /users/${agent.id}/tools/notes_create`, { enabled: false });
  await agent.call("notes_create", { text: "Denied" });
  await agent.call("notes_echo", { message: 5 });
  await agent.call("no_such_tool");
  for (let call = 0; call < 8; call++) await agent.call("notes_sync");

  await visit(page, "/overview");
  await expect(page.getByRole("link", { name: "Tool calls 14", exact: true })).toBeVisible();
  await expect(rowsOf(page, "Top members")).toHaveText([/^Release bot1483\+367%$/]);
  await audit(page, "overview");

  // The first paint has its data, in the zone that the browser has told.
  const firstPaint = await (await page.request.get("/overview")).text();
  expect(firstPaint).toMatch(/<a[^>]*data-series="Failed"/);
  expect(firstPaint).toMatch(/<option value="Asia\/Tokyo" selected/);

  const counts = await page.locator('main a[href^="/logs"]:not([href*="min_ms"])').evaluateAll((links) =>
    links.flatMap((link) => {
      const words = link.getAttribute("aria-label") ?? link.textContent;
      return (
        /(\d+)$/
          .exec(words)
          ?.slice(1)
          .map((count) => [link.getAttribute("href")!, Number(count)] as const) ?? []
      );
    }),
  );
  expect(new Map(counts).size).toBeGreaterThan(20);
  for (const [href, count] of counts) expect(callsInLog(await (await page.request.get(href)).text()), href).toBe(count);

  await plot(page).getByRole("link", { name: "Failed" }).last().click();
  await expect(heading(page)).toHaveText("Logs");
  await expect(rowsOf(page, "Calls").filter({ hasNotText: /notes_sync.*Failed/ })).toHaveCount(0);
  await button(page, "notes_sync").first().click();
  const peek = page.getByRole("region", { name: "Call details" });
  await expect(peek).toContainText("Release bot");
  await expect(peek).toContainText("HTTP 503");
  await button(peek, "Show payload").click();
  await expect(peek.getByRole("group", { name: "response" })).toContainText("The disk is full");
});

test("the keyboard reaches each mark, and the address holds the view", async ({ dashboard: page, gateway }) => {
  // Far from its midnight, so that the call stays in the last column.
  const zone = new Date().getUTCHours() < 12 ? "Asia/Seoul" : "America/New_York";
  await (await addAgent(gateway)).call("notes_sync");
  await visit(page, "/overview?days=30&zone=Mars");
  await expect(page.getByText("isn't valid: zone=Mars")).toBeVisible();
  await page.getByLabel("Time zone").selectOption(zone);
  await expect(page).toHaveURL(({ searchParams }) => searchParams.get("zone") === zone);
  const calls = page.getByLabel("View of Calls by day");
  await calls.getByRole("radio", { name: "Table" }).click();
  await expect(page).toHaveURL(/tables=calls/);
  await visit(page, page.url());
  await expect(page.getByLabel("Time zone")).toHaveValue(zone);
  await expect(rowsOf(page, "Calls by day").getByRole("link")).toHaveText(["1", "1"]);
  await audit(page, "overview-table");

  await calls.getByRole("radio", { name: "Chart" }).click();
  await plot(page).focus();
  await page.keyboard.press("End");
  await expect(page.locator(":focus")).toHaveAccessibleName(/Tool calls: 1$/);
  await page.keyboard.press("ArrowUp");
  await expect(page.locator(":focus")).toHaveAccessibleName(/Failed: 1$/);
  await page.keyboard.press("Enter");
  await expect(rowsOf(page, "Calls")).toHaveText([/notes_sync.*Failed/]);
});

test("a member sees only their own calls", async ({ page, gateway }) => {
  await (await addAgent(gateway)).call("notes_sync");
  const { login } = await addPerson(gateway);
  const asMember = trpcClient(gateway.url, await signIn(gateway.url, login));
  await asMember.mutate("execute_tool", { tool_name: "notes_list" });
  await signInAs(page, gateway.url, login);

  await visit(page, "/");
  await page.getByRole("link", { name: "View charts" }).click();
  await expect(rowsOf(page, "Top tools")).toHaveText([/notes_list/]);
  await expect(page.getByLabel("Whose calls")).toBeHidden();
  await expect(page.getByRole("main")).not.toContainText("Release bot");
  await page.getByRole("link", { name: "Tool calls 1", exact: true }).click();
  await expect(rowsOf(page, "Calls")).toHaveText([/notes_list/]);

  expect((await asMember.query("get_overview", { scope: "organization" })).error.code).toBe("PERMISSION_DENIED");
  await visit(page, "/overview?scope=organization");
  await expect(rowsOf(page, "Top tools")).toHaveText([/notes_list/]);
});
