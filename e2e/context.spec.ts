import { expect } from "@playwright/test";
import { signIn, trpcClient } from "../test/support/clients";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, visit } from "./support/fixtures";
import { button, navigation, rowsOf } from "./support/locators";
import { addPerson } from "./support/seed";

test("an admin writes the organization's context, restores it, and sees what agents get", async ({
  dashboard: page,
  rest,
  expectedErrors,
}) => {
  const dialog = page.getByRole("dialog");
  const editor = page.getByRole("textbox", { name: "Text of Glossary" });
  await visit(page, "/context");
  await audit(page, "context-empty");
  await button(page, "New organization document").click();
  await dialog.getByLabel("Name").fill("Glossary");
  await button(dialog, "Create document").click();
  await expect(dialog).toBeHidden();
  await editor.fill("ARR is yearly revenue.");
  await button(page, "Save").click();
  await expect(page.getByText("Version 2 ·")).toBeVisible();
  await expect(page.getByText("Unsaved")).toBeHidden();

  expectedErrors.push(refusedRequest(400));
  await editor.fill("ARR is yearly revenue.\nDB_PASSWORD=correcthorse");
  await button(page, "Save").click();
  await expect(page.getByText("Line 2 holds what looks like a credential")).toBeVisible();
  await audit(page, "context-refused");
  await editor.fill("ARR is monthly revenue.");
  await editor.press("ControlOrMeta+s");
  await expect(page.getByText("Version 3 ·")).toBeVisible();
  await expect(page.getByText("Unsaved")).toBeHidden();

  await page.getByRole("radio", { name: "History" }).click();
  await expect(page.getByRole("group", { name: "What version 3 changed" })).toContainText("monthly");
  await button(page, "Version 2").click();
  await button(page, "Restore version 2").click();
  await expect(rowsOf(page, "Revisions").first()).toContainText("Version 4, restored from 2");
  await expect(page.getByRole("group", { name: "What version 4 changed" })).toBeVisible();
  await audit(page, "context-history");

  await button(page, "Set time zone").click();
  await dialog.getByRole("combobox", { name: "Time zone" }).fill("pacific/auckland");
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();
  await page.getByRole("tab", { name: "What agents get" }).click();
  const { markdown } = (await rest("GET /context?format=markdown")).body;
  expect(markdown).toMatch(/yearly[^]+Pacific\/Auckland/);
  await expect(page.getByRole("group", { name: "merged context" })).toHaveText(markdown);
  await expect(page.getByText(/^\d\d tokens$/)).toBeVisible();
  await audit(page, "context-merged");
});

test("a member's edit survives a write from elsewhere and a slip towards another page", async ({
  page,
  gateway,
  expectedErrors,
}) => {
  const dialog = page.getByRole("dialog");
  const { login } = await addPerson(gateway);
  const owner = trpcClient(gateway.url, await signIn(gateway.url));
  const elsewhere = trpcClient(gateway.url, await signIn(gateway.url, login));
  await owner.mutate("update_organization_context", { document: "Glossary", content: "ARR is yearly revenue." });
  await elsewhere.mutate("update_context", { content: "Likes tea." });
  await signInAs(page, gateway.url, login);
  await visit(page, "/context");
  await expect(page.getByRole("region", { name: "Glossary" })).toContainText("ARR is yearly revenue.");
  await expect(button(page, "Save")).toHaveCount(0);

  await button(page, "notes.md").click();
  await page.getByRole("textbox", { name: "Text of notes.md" }).fill("Likes coffee.");
  await expect(page.getByText("Unsaved")).toBeVisible();
  await navigation(page).getByRole("link", { name: "Keys", exact: true }).click();
  await button(dialog, "Cancel").click();

  expectedErrors.push(refusedRequest(409));
  await elsewhere.mutate("update_context", { content: "Works mornings." });
  await button(page, "Save").click();
  await expect(page.getByRole("group", { name: "What saving would change" })).toContainText("Works mornings.");
  await audit(page, "context-conflict");
  await button(page, "Save mine anyway").click();
  await expect(page.getByText("Version 3 ·")).toBeVisible();
  expect((await elsewhere.query("get_context")).personal.documents).toMatchObject([{ content: "Likes coffee." }]);

  await button(page, "Delete document").click();
  await button(dialog, "Delete document").click();
  await expect(dialog).toBeHidden();
  await expect(page.getByRole("navigation", { name: "Documents" }).getByText("notes.md")).toHaveCount(0);
});
