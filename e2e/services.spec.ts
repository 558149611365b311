import { expect } from "@playwright/test";
import { startMcpUpstream } from "../test/support/mcp-upstream";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, fact, heading, rowsOf } from "./support/locators";
import { addAgent, addNotes } from "./support/seed";

test("a service's credential is replaced, and the service disabled, enabled and deleted", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream, { auth: { type: "bearer", token: "the-old-token" } });
  const agent = await addAgent(gateway);
  const dialog = page.getByRole("dialog");
  await visit(page, "/services/notes?tab=settings");

  await button(page, "Replace credential").click();
  await dialog.getByLabel("Credential").selectOption("Custom headers");
  await dialog.getByLabel("Headers").fill("X-Token: new:token\nX-Team: docs");
  await button(dialog, "Save").click();
  await expect(page.getByText("Custom headers. Stored encrypted")).toBeVisible();
  await agent.call("notes_list");
  expect(upstream.calls[0]?.headers).toMatchObject({ "x-token": "new:token", "x-team": "docs" });

  await button(page, "Replace credential").click();
  await dialog.getByLabel("Credential").selectOption("API key");
  await dialog.getByLabel("Key", { exact: true }).fill("the-new-key");
  await dialog.getByLabel("Sent as").fill("X-Notes-Key");
  await button(dialog, "Save").click();
  await expect(page.getByText("API key. Stored encrypted")).toBeVisible();
  // A default here would take the place of the saved header unnoticed.
  await button(page, "Replace credential").click();
  await expect(dialog.getByLabel("Sent in")).toHaveValue("");
  await expect(dialog.getByLabel("Sent as")).toHaveValue("");
  await button(dialog, "Cancel").click();

  await button(page, "Disable service").click();
  await button(dialog, "Disable service").click();
  await expect(page.getByText("This service is disabled")).toBeVisible();
  expect((await agent.call("notes_list")).error.details).toEqual({ rule: "organization" });
  await button(page, "Enable service").click();
  await expect(page.getByText("This service is disabled")).toBeHidden();

  await button(page, "Delete service").click();
  await expect(dialog).toContainText("its 4 tools, its 1 connection");
  await button(dialog, "Delete service").click();
  await page.getByRole("radio", { name: "Added" }).click();
  await expect(page.getByText("No services added yet")).toBeVisible();
  expect((await agent.call("notes_list")).error.code).toBe("TOOL_NOT_FOUND");
});

test("tools are searched from the service's page and from the command menu", async ({
  dashboard: page,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  await visit(page, "/services/notes");
  await page.keyboard.press("/");
  await page.keyboard.type("jukebox");
  await expect(page.getByText("No matches")).toBeVisible();
  await button(page, "Clear filters").click();
  await expect(rowsOf(page, "Tools")).toHaveCount(4);

  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("pause");
  await expect(page.getByRole("option", { selected: true })).toContainText("notes_wait");
  await page.keyboard.press("Enter");
  await expect(heading(page)).toHaveText("notes_wait");
});

test("a failing service shows in the list, and recovers at a new address without its credential", async ({
  dashboard: page,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(403), refusedRequest(502));
  await addNotes(rest, upstream, { auth: { type: "bearer", token: "the-old-token" } });
  await upstream.stop();
  await visit(page, "/services/notes?tab=health");
  await button(page, "Refresh now").click();
  const health = page.getByRole("tabpanel");
  await expect(health.getByRole("alert")).toContainText(/refused/i);
  await expect(fact(health, "Next check")).toHaveText(/^in /);
  await visit(page, "/services?kind=added");
  await expect(rowsOf(page, "Services")).toContainText("Failing");

  const moved = await startMcpUpstream();
  const dialog = page.getByRole("dialog");
  await visit(page, "/services/notes?tab=settings");
  await button(page, "Change address").click();
  await expect(dialog).toContainText("Another origin clears its credentials");
  await dialog.getByLabel("Address").fill(moved.url);
  await button(dialog, "Save and read tools").click();
  await button(dialog, "Allow private network").click();
  await expect(page.getByText("The credential was cleared")).toBeVisible();
  expect(moved.requests.some(({ headers }) => headers.authorization)).toBe(false);
  await moved.stop();

  await page.getByLabel("Check for changes").selectOption("Only on request");
  await page.getByRole("radio", { name: "Automatically" }).click();
  await expect
    .poll(async () => (await rest("GET /services/notes")).body)
    .toMatchObject({ refresh_minutes: null, accept_changes: true, health: { error: null } });
});

test("a built-in service shows its logo and what it lacks, and has options but no way to delete it", async ({
  dashboard: page,
  rest,
}) => {
  await visit(page, "/services?kind=builtin");
  const row = rowsOf(page, "Services").filter({ hasText: "gmail" });
  await expect(row.locator("img")).not.toHaveJSProperty("naturalWidth", 0);
  await expect(row).toContainText("Not connected");
  await audit(page, "services-builtin");
  await visit(page, "/services/openai");
  await expect(page.getByRole("link", { name: "Connect openai" })).toBeVisible();

  await page.getByRole("tab", { name: "Settings" }).click();
  await button(page, "Edit options").click();
  await page.getByLabel("image_model").fill(" a-newer-model ");
  await button(page, "Save").click();
  await expect(page.getByText("image_model: a-newer-model")).toBeVisible();
  await expect(button(page, "Delete service")).toHaveCount(0);
  await audit(page, "service-builtin-settings");
  await button(page, "Edit options").click();
  await page.getByLabel("image_model").clear();
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const { settings } = (await rest("GET /services/openai")).body;
  expect(settings.filter((setting) => setting.value !== setting.default)).toEqual([]);
});
