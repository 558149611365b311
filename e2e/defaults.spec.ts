import { expect } from "@playwright/test";
import { noteTools } from "../test/support/mcp-upstream";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, visit } from "./support/fixtures";
import { button, pick } from "./support/locators";
import { addNotes, addPerson } from "./support/seed";

const count = { name: "count", inputSchema: { type: "object", properties: { message: { type: "integer" } } } };
test.use({ upstreamOptions: { tools: [...noteTools, count] } });

test("an admin saves and removes defaults, and a member sees the organization's", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(400));
  await addNotes(rest, upstream, { default_access: "everyone" });
  await visit(page, "/services/notes?tab=defaults");
  await expect(page.getByText("No defaults yet")).toBeVisible();
  await audit(page, "defaults-empty");

  const dialog = page.getByRole("dialog", { name: "Add a default" });
  await button(page, "Add a default").click();
  await dialog.getByLabel("Argument").fill("mesage");
  await dialog.getByLabel("Value").fill("Hello");
  await dialog.getByLabel("Whose calls").selectOption("organization");
  await button(dialog, "Save default").click();
  await expect(dialog.getByRole("alert")).toContainText("the nearest is message");
  await audit(page, "defaults-refused");
  await dialog.getByLabel("Argument").fill(" message ");
  await button(dialog, "Save default").click();
  await expect(page.getByText("it must be integer")).toBeVisible();
  expect((await rest("POST /tools/call/notes_echo", {})).body.result).toEqual({ message: "Hello" });

  await button(page, "Add a default").click();
  await dialog.getByLabel("Argument").fill("ms");
  await dialog.getByLabel("Value").fill("5");
  await dialog.getByLabel("Type").selectOption("json");
  await pick(page, "Every tool", "notes_wait");
  await button(dialog, "Save default").click();
  const [own, shared] = [
    page.getByRole("list", { name: "Yours" }),
    page.getByRole("list", { name: "The organization's" }),
  ];
  await expect(own).toHaveText("ms = 5notes_wait");
  await audit(page, "defaults");
  await button(own, "Remove ms from notes_wait").click();
  await expect(own).toHaveCount(0);
  expect((await rest("POST /tools/call/notes_wait", {})).body.error.code).toBe("INVALID_ARGUMENTS");

  await signInAs(page, gateway.url, (await addPerson(gateway)).login);
  await visit(page, "/services/notes?tab=defaults");
  await expect(shared).toContainText('message = "Hello"');
  await expect(shared.getByRole("button")).toHaveCount(0);
});

test("an admin exempts a path of a tool, and names the credential that it creates", async ({
  dashboard: page,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(400));
  await addNotes(rest, upstream);
  await visit(page, "/tools/notes_echo?tab=settings");
  const echo = async () => (await rest("POST /tools/call/notes_echo", { arguments: { message: "PASSWORD=abc" } })).body;
  expect((await echo()).result.message).toBe("PASSWORD=[REDACTED]");

  await page.getByLabel("Paths left unmasked").fill(" message \n\n");
  await page.getByLabel("It creates a credential").check();
  await page.getByLabel("Path of the credential").fill("keys[].value");
  await button(page, "Save masking").click();
  await expect(page.getByLabel("Path of the credential")).toHaveAccessibleDescription(/one value/);
  await audit(page, "redaction-settings");
  await page.getByLabel("Path of the credential").fill("keys[0].value");
  await button(page, "Save masking").click();
  await expect(page.getByText("Masking saved.")).toBeVisible();
  expect(await echo()).toMatchObject({
    result: { message: "PASSWORD=abc" },
    redaction: { capture_error: { code: "NOT_FOUND" } },
  });

  await page.getByLabel("Tips").fill("Say it once.");
  await button(page, "Save settings").click();
  await expect(page.getByText("Settings saved.")).toBeVisible();
});
