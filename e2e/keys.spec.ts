import { exec } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { restClient } from "../test/support/clients";
import { startMcpUpstream } from "../test/support/mcp-upstream";
import { audit } from "./support/audit";
import { test, visit } from "./support/fixtures";
import { button, fact, navigation, pick, rowsOf } from "./support/locators";
import { addNotes } from "./support/seed";

test("a key is created with its limits, shown once, and revoked", async ({ dashboard: page, gateway }) => {
  await visit(page, "/keys");
  await button(page, "Create key").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("Laptop");
  await dialog.getByRole("checkbox", { name: "skills:write" }).uncheck();
  await dialog.getByLabel("Expires").selectOption("In 30 days");
  await dialog.getByLabel("Calls per minute").fill("120");
  await dialog.getByRole("checkbox", { name: "Confirm writes" }).uncheck();
  await button(dialog, "Create key").click();

  const apiKey = await dialog.getByRole("group", { name: "API key" }).innerText();
  await audit(page, "key-shown-once");
  const withKey = restClient(gateway.url, apiKey);
  expect((await withKey("GET /me")).body.key.scopes).toEqual(["integrations:read", "tasks:create", "skills:read"]);
  await button(dialog, "Done").click();
  await expect(page.getByText(apiKey)).toHaveCount(0);

  const row = rowsOf(page, "Keys").filter({ hasText: "Laptop" });
  await expect(row).toContainText("in 30d");
  await button(row, "Laptop").click();
  const peek = page.getByRole("region", { name: "Key details" });
  await expect(fact(peek, "Rate")).toHaveText("120 calls a minute");
  await expect(fact(peek, "Writes")).toHaveText("Run at once");

  await button(peek, "Revoke key").click();
  await audit(page, "key-revoke");
  await page.keyboard.press("Escape");
  await expect(button(peek, "Revoke key")).toBeFocused();
  expect((await withKey("GET /me")).status).toBe(200);
  await page.keyboard.press("Enter");
  await button(dialog, "Revoke key").click();
  await expect(row).toContainText("Revoked");
  expect((await withKey("GET /me")).status).toBe(401);
});

test("a new agent's curl command runs as it is pasted", async ({ dashboard: page, rest }) => {
  const text = { type: "string", default: "it's $HOME" };
  const upstream = await startMcpUpstream({
    tools: [
      { name: "find", readOnly: true, inputSchema: { type: "object", properties: { text }, required: ["text"] } },
    ],
  });
  await addNotes(rest, upstream);
  await visit(page, "/members?new=true");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("Release bot");
  await dialog.getByRole("checkbox", { name: "notes" }).check();
  await button(dialog, "Create agent").click();
  await dialog.getByRole("tab", { name: "curl" }).click();
  const command = dialog.getByRole("group", { name: "curl setup" });
  await expect(command).toContainText("notes_find");

  const { stdout } = await promisify(exec)(await command.innerText(), { env: { PATH: process.env.PATH } });
  expect(JSON.parse(stdout)).toMatchObject({ status: "success", result: { text: "it's $HOME" } });
  await upstream.stop();
});

test("a key keeps to the organization's settings and to one tool, through a rotation", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  const dialog = page.getByRole("dialog");
  await visit(page, "/settings");
  await button(page, "Set a limit").click();
  await dialog.getByLabel("Days").fill("14");
  await button(dialog, "Save").click();
  await button(page, "Force on all keys").click();
  await button(dialog, "Force confirmation").click();

  await navigation(page).getByRole("link", { name: "Keys" }).click();
  await button(page, "Create key").click();
  await expect(dialog.getByLabel("Expires").getByRole("option")).toHaveText(["In 14 days (the limit)", "In 7 days"]);
  await expect(dialog.getByRole("checkbox", { name: "Confirm writes" })).toBeDisabled();
  await dialog.getByLabel("Name").fill("Laptop");
  await pick(page, "Add a service", "notes");
  await pick(page, "Add a tool", "notes_list");
  await button(dialog, "Create key").click();
  const shownKey = async () => {
    const apiKey = await dialog.getByRole("group", { name: "API key" }).innerText();
    await button(dialog, "Done").click();
    return restClient(gateway.url, apiKey);
  };
  const old = await shownKey();

  await button(page, "Laptop").click();
  await button(page, "Rotate key").click();
  await button(dialog, "Rotate key").click();
  for (const withKey of [old, await shownKey()]) {
    expect((await withKey("POST /tools/call/notes_list", {})).body.status).toBe("success");
    expect((await withKey("POST /tools/call/notes_echo", {})).body.error.details.rule).toBe("key");
  }
  await expect(rowsOf(page, "Keys").filter({ hasText: "Laptop" })).toHaveText([/in 14d/, /in (1h|60m|59m)/]);
});
