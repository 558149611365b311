import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, fact, rowsOf } from "./support/locators";
import { addAgent, addNotes } from "./support/seed";

test.beforeEach(({ rest, upstream }) => addNotes(rest, upstream));

test("calls arrive live, and a refusal is told apart from a failure", async ({ dashboard: page, gateway }) => {
  const agent = await addAgent(gateway);
  await visit(page, "/logs");
  await expect(page.getByText("No calls in the last 7 days")).toBeVisible();
  await agent.call("notes_list");
  await agent.call("notes_echo", { message: 5 });
  await agent.call("notes_wait", { ms: 1000 }, { timeout_seconds: 0.05 });
  const rows = rowsOf(page, "Calls");
  await expect(rows).toHaveText([/notes_wait.*Failed/, /notes_echo.*Refused/, /notes_list.*Success/]);

  await page.getByLabel("Outcome").selectOption("Failed");
  await expect(rows).toHaveText([/Upstream timeout/]);
  await page.getByLabel("Outcome").selectOption("Refused");
  await expect(rows).toHaveText([/Invalid arguments/]);
  await expect(page).toHaveURL("/logs?outcome=refused");

  // The first paint comes from the server, with the filter applied.
  const html = await (await page.request.get(page.url())).text();
  expect(html).toMatch(/<td[^>]*>Invalid arguments<\/td>/);
  expect(html).not.toContain("notes_wait");
});

test("the peek panel follows J, K and Esc, shows the payload on request, and denies the tool", async ({
  dashboard: page,
  gateway,
}) => {
  const agent = await addAgent(gateway);
  await agent.rest("POST /tools/call/notes_list", '{"arguments":{"id":9007199254740993}}');
  await agent.call("notes_echo", { message: "hello" });
  await visit(page, "/logs");
  const peek = page.getByRole("region", { name: "Call details" });
  for (const [key, tool] of [
    ["j", "notes_echo"],
    ["j", "notes_list"],
    ["k", "notes_echo"],
    ["j", "notes_list"],
  ] as const) {
    await page.keyboard.press(key);
    await expect(peek.getByRole("heading", { level: 2 })).toHaveText(tool);
  }
  await expect(peek).toBeFocused();
  await expect(fact(peek, "Interface")).toHaveText("REST");
  await expect(fact(peek, "Duration")).toContainText("upstream");

  await expect(peek).not.toContainText("Buy milk");
  await button(peek, "Show payload").click();
  await expect(peek.getByRole("group", { name: "request" })).toContainText('"id": 9007199254740993');
  await expect(peek.getByRole("group", { name: "response" })).toContainText("Buy milk");
  await audit(page, "log-payload");

  await peek.getByRole("radio", { name: "Deny" }).click();
  await button(page.getByRole("dialog"), "Deny").click();
  await expect(peek.getByText("Denied", { exact: true })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(peek).toBeHidden();
  await expect(button(page, "notes_list")).toBeFocused();
  expect((await agent.call("notes_list")).error.details).toEqual({ rule: "member_tool" });
});

test("older calls are a page away, and Back returns", async ({ dashboard: page, gateway }) => {
  const agent = await addAgent(gateway);
  await agent.call("notes_echo", { message: "the oldest" });
  for (let call = 0; call < 50; call++) await agent.call("notes_list");
  await visit(page, "/logs");
  await expect(page.getByText("51 calls")).toBeVisible();
  await button(page, "Older calls").click();
  await expect(rowsOf(page, "Calls")).toHaveText([/notes_echo/]);
  await expect(page).toHaveURL(/cursor=/);
  await page.goBack();
  await expect(rowsOf(page, "Calls")).toHaveCount(50);
});

test("a bad link and a stopped server each say what is wrong", async ({ dashboard: page, gateway, expectedErrors }) => {
  expectedErrors.push(refusedRequest(400), /net::ERR_/);
  await (await addAgent(gateway)).call("notes_list");
  await visit(page, "/logs?outcome=odd&service=nots");
  await expect(page.getByText("isn't valid: outcome=odd")).toBeVisible();
  await expect(page.getByText("No service is or was named nots")).toBeVisible();
  await audit(page, "logs-bad-link");
  await button(page, "Clear filters").click();
  await expect(rowsOf(page, "Calls")).toHaveCount(1);

  await gateway.kill();
  await expect(page.getByText("Toolgate didn't answer.")).toBeVisible();
  await expect(rowsOf(page, "Calls")).toHaveCount(1);
  await audit(page, "logs-server-down");
});
