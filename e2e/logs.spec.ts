import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { organizationIdOf, writeRecords } from "../test/support/records";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, visit } from "./support/fixtures";
import { button, fact, rowsOf } from "./support/locators";
import { addAgent, addNotes, addPerson } from "./support/seed";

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

test("a call leads to its cause, its related calls and their filter, and the filtered log is exported", async ({
  dashboard: page,
  gateway,
  rest,
}) => {
  const agent = await addAgent(gateway);
  const policy = { field_name: "message", policy_type: "max_length", policy_value: { value: 3 } };
  expect((await rest(`PUT /users/${agent.id}/tools/notes_echo/policies`, policy)).status).toBe(200);
  await agent.call("notes_wait", { ms: 1 });
  const earlier = await agent.call("notes_list", {}, { session_id: "errand" });
  await agent.call("notes_echo", { message: "too long" }, { session_id: "errand" });
  await visit(page, "/logs?kind=tools");
  const [rows, peek] = [rowsOf(page, "Calls"), page.getByRole("region", { name: "Call details" })];
  await button(page, "notes_echo").click();
  await expect(peek.getByRole("blockquote")).toContainText("Change it, or ask an admin");
  await expect(fact(peek, "Blocked by")).toHaveText("Policy on “message”: Limit the length");
  await expect(peek.getByRole("list", { name: "Related calls" })).toContainText("notes_list");
  await audit(page, "log-cause");

  // A change made in the panel refreshes every list, and this one still holds.
  await agent.call("notes_wait", { ms: 1 });
  const refreshed = page.waitForResponse(/search_tool_logs/);
  await peek.getByRole("radio", { name: "Deny" }).click();
  await button(page.getByRole("dialog"), "Deny").click();
  await refreshed;
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(peek.getByText("Denied", { exact: true })).toBeVisible();
  await expect(rows).toHaveText([/notes_echo/, /notes_list/, /notes_wait/]);

  await peek.getByRole("list", { name: "Related calls" }).getByRole("button").click();
  await expect(peek.getByRole("heading", { level: 2 })).toHaveText("notes_list");
  await expect(page).toHaveURL(`/logs?kind=tools&peek=${earlier.execution_id}`);
  await fact(peek, "Session").getByRole("link").click();
  await expect(page).toHaveURL("/logs?session=errand");
  await expect(rows).toHaveCount(2);

  await button(page, "More filters").click();
  await page.getByRole("dialog").getByLabel("Error code").fill(" policy_violation ");
  await audit(page, "log-more-filters");
  await button(page, "Apply").click();
  await expect(rows).toHaveText([/notes_echo/]);
  await page.getByLabel("Period", { exact: true }).selectOption("Choose a period…");
  await button(page, "Apply").click();
  const chips = page.getByRole("list", { name: "Filters in force" }).getByRole("listitem");
  await expect(chips).toHaveText([/^Period/, /Policy violation/, /errand/]);
  await audit(page, "log-chips");
  await button(page, "Remove the filter: Error code").click();
  await expect(rows).toHaveCount(2);

  await button(page, "Export").click();
  const saving = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "CSV" }).click();
  const lines = (await readFile(await (await saving).path(), "utf8")).trim().split("\n");
  expect(lines.map((line) => line.split(",")[2])).toEqual(["tool_name", "notes_echo", "notes_list"]);
});

test("a member sees only their own calls, even by an admin's link", async ({ page, gateway }) => {
  const [agent, person] = [await addAgent(gateway), await addPerson(gateway)];
  await agent.call("notes_list");
  const own = { organizationId: await organizationIdOf(gateway.storage), memberId: person.id, toolName: "notes_echo" };
  await writeRecords(gateway.storage, [{ ...own, startedAt: new Date(Date.now() - 60_000) }]);
  await signInAs(page, gateway.url, person.login);
  await visit(page, "/logs?scope=organization");
  await expect(rowsOf(page, "Calls")).toHaveText([/notes_echo/]);
  await visit(page, `/logs?member=${agent.id}`);
  await expect(page.getByRole("list", { name: "Filters in force" })).toContainText("Member");
  await expect(page.getByText("No matches")).toBeVisible();
});

test("a shorter retention says what it deletes before it is saved", async ({ dashboard: page, gateway, rest }) => {
  const call = { organizationId: await organizationIdOf(gateway.storage), memberId: "someone" };
  const startedAt = new Date(Date.now() - 10 * 24 * 60 * 60 * 1000);
  await writeRecords(gateway.storage, [
    { ...call, startedAt },
    { ...call, startedAt },
  ]);
  await visit(page, "/settings");
  await button(page, "Change retention").click();
  await page.getByLabel("Days to keep records").fill("7");
  await button(page, "Save").click();
  await expect(page.getByText("This deletes 2 records now.")).toBeVisible();
  expect((await rest("GET /organization/retention")).body.record_days).toBeNull();
  await audit(page, "retention");
  await button(page, "Confirm and save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByText("Records of calls are kept for 7 days.")).toBeVisible();

  await button(page, "Change retention").click();
  await page.getByLabel("Store the payloads of new calls").uncheck();
  await button(page, "Save").click();
  await expect(page.getByText("those of earlier calls are kept for 7 days.")).toBeVisible();
  await audit(page, "payloads-off");
  await button(page, "Keep earlier payloads for only a day").click();
  await button(page, "Save").click();
  await button(page, "Confirm and save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByText("those of earlier calls are kept for 1 day.")).toBeVisible();
});
