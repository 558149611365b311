import { expect, type Locator } from "@playwright/test";
import { connectMcp } from "../test/support/clients";
import { operator } from "../test/support/gateway";
import { audit } from "./support/audit";
import { refusedRequest, test, untilInteractive, visit } from "./support/fixtures";
import { auditKeyboard } from "./support/keyboard";
import { button, fact, heading, navigation, rowsOf } from "./support/locators";

test.use({ unclaimed: true });

test("the setup link leads to a governed call in ten clicks, and a denial shows in the log", async ({
  page,
  gateway,
  upstream,
  expectedErrors,
}) => {
  test.slow();
  expectedErrors.push(refusedRequest(403));
  let clicks = 0;
  const click = (target: Locator) => target.click().then(() => clicks++);
  const dialog = page.getByRole("dialog");

  await test.step("claim the instance", async () => {
    await visit(page, gateway.setupLink!);
    await auditKeyboard(page, "setup");
    await audit(page, "setup");
    await page.getByLabel("Your name").fill("Operator");
    await page.getByLabel("Email").fill(operator.email);
    await page.getByLabel("Password").fill(operator.password);
    await page.getByLabel("Organization").fill("Example Co");
    await click(button(page, "Create account"));
    await expect(heading(page)).toHaveText("Get started");
    await untilInteractive(page);
    await audit(page, "checklist");
  });

  await test.step("add a service on a private address", async () => {
    await click(button(page, "Add service"));
    await dialog.getByLabel("What to add").fill(upstream.url);
    await click(button(dialog, "Preview tools"));
    await expect(dialog).toContainText("This address is on a private network");
    await audit(page, "add-service-private-address");
    expect(upstream.requests).toEqual([]);
    await click(button(dialog, "Allow private network"));
    await dialog.getByLabel("Name").fill("notes");
    await expect(dialog.getByRole("list", { name: "Tools" })).toContainText("notes_list");
    await audit(page, "add-service-preview");
    await click(button(dialog, "Add service"));
    await expect(page.getByText("1 service with 4 tools.")).toBeVisible();
  });

  const agent = await test.step("create an agent and connect with the command shown", async () => {
    await click(button(page, "Create agent"));
    await dialog.getByLabel("Name").fill("Release bot");
    await expect(dialog.getByRole("checkbox", { name: "notes" })).toBeChecked();
    await click(button(dialog, "Create agent"));
    await click(button(page, "Copy Claude Code setup"));
    const command = await page.evaluate(() => navigator.clipboard.readText());
    const [, url, apiKey] = /^claude mcp add --transport http toolgate (\S+)\/mcp .*Bearer (\S+)"$/.exec(command)!;
    expect(url).toBe(gateway.url);
    await expect(page.getByRole("group", { name: "API key" })).toHaveText(apiKey!);
    await expect(page.getByText("Waiting for the first call")).toBeVisible();
    await audit(page, "checklist-connect");
    return connectMcp(url!, apiKey!);
  });
  const listNotes = () => agent.call("execute_tool", { tool_name: "notes_list", arguments: {} });

  await test.step("see the first call arrive", async () => {
    expect(await listNotes()).toMatchObject({ status: "success" });
    await expect(rowsOf(page, "Calls")).toHaveText([/notes_list.*Success.*Release bot/]);
    await click(button(page, "Finish setup"));
    await expect(page.getByRole("link", { name: "Succeeded" })).toHaveText("Succeeded1");
    expect(clicks).toBeLessThanOrEqual(10);
  });

  await test.step("deny the tool", async () => {
    await navigation(page).getByRole("link", { name: "Members" }).click();
    await page.getByRole("link", { name: "Release bot" }).click();
    await page.getByRole("button", { name: "notes 4 tools" }).click();
    const row = rowsOf(page, "Access by tool").filter({ hasText: "notes_list" });
    await expect(row).toContainText("AllowedOverride for the service");
    await row.getByRole("radio", { name: "Deny" }).click();
    await button(page.getByRole("dialog"), "Deny").click();
    await expect(row).toContainText("DeniedOverride for this tool");
    expect((await listNotes()).error).toMatchObject({ code: "PERMISSION_DENIED" });
    expect(upstream.calls).toHaveLength(1);
  });

  await test.step("find the call and the refusal in the log", async () => {
    await navigation(page).getByRole("link", { name: "Logs" }).click();
    await expect(rowsOf(page, "Calls")).toHaveText([/notes_list.*Refused/, /notes_list.*Success/]);
    await rowsOf(page, "Calls").first().click();
    const peek = page.getByRole("region", { name: "Call details" });
    await expect(fact(peek, "Access rule")).toHaveText("Override for this tool");
    await expect(fact(peek, "Member")).toHaveText("Release bot");
  });
  await agent.client.close();
});

test("nobody claims the instance without the printed link", async ({ page, expectedErrors }) => {
  expectedErrors.push(refusedRequest(403));
  await visit(page, "/");
  await expect(page.getByText("Open the setup link that the server printed")).toBeVisible();
  await audit(page, "unclaimed");

  await visit(page, "/setup?token=guessed");
  await page.getByLabel("Your name").fill("Operator");
  await page.getByLabel("Email").fill(operator.email);
  await page.getByLabel("Password").fill("short");
  await page.getByLabel("Organization").fill("Example Co");
  await button(page, "Create account").click();
  expectedErrors.push(refusedRequest(400));
  await expect(page.getByLabel("Password")).toHaveAccessibleDescription("Must be at least 8 characters long.");
  await page.getByLabel("Password").fill(operator.password);
  await button(page, "Create account").click();
  await expect(page.getByText("This setup link is not valid.")).toBeVisible();
});
