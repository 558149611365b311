import { readFile } from "node:fs/promises";
import { expect, type Locator } from "@playwright/test";
import { audit } from "./support/audit";
import { test, visit } from "./support/fixtures";
import { button, fact, heading, navigation, rowsOf } from "./support/locators";
import { addNotes } from "./support/seed";

test("the operator edits a plan and moves an organization to it, which keeps its way to its data", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  await rest("POST /organizations", { name: "Support desk", plan: "team" });
  await rest("POST /skills", { name: "triage", description: "Sorts new tickets.", body: "Read, then label." });
  for (let calls = 0; calls < 2; calls++) await rest("POST /tools/call/notes_list", {});
  const { organization_id, name } = (await rest("GET /me")).body.organization;
  const now = new Date();
  const lastMonth = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1)).toISOString().slice(0, 7);
  await gateway.storage.query(`INSERT INTO "CallCount" VALUES ('${organization_id}', '${lastMonth}', 0, 1234)`);
  const dialog = page.getByRole("dialog");
  const open = (link: string) => navigation(page).getByRole("link", { name: link, exact: true }).click();

  await visit(page, "/organizations");
  await button(page, "Edit Free").click();
  await dialog.getByLabel("Calls a month").fill("3");
  await audit(page, "plan-edit");
  await button(dialog, "Save").click();
  await expect(page.getByRole("list", { name: "Plans" })).toContainText("3 calls a month");

  await button(page, `Change the plan of ${name}`).click();
  await dialog.getByRole("radio", { name: "Free" }).check();
  await expect(dialog).toContainText("It loses skills and analytics. Nothing is deleted. It has made 3 calls");
  await audit(page, "plan-change");
  await button(dialog, "Change plan").click();
  const rows = rowsOf(page, "Organizations");
  await expect(rows.filter({ hasText: "Free" })).toContainText("Used up3 of 3");
  await audit(page, "organizations");
  await page.getByLabel("Search organizations").fill("support");
  await expect(rows).toHaveText([/Support desk.*Team.*0 of 250,000/]);
  await expect(page).toHaveURL(/q=support/);
  expect((await rest("POST /tools/call/notes_list", {})).body.error.code).toBe("TOOL_CALL_LIMIT_EXCEEDED");

  await open("Usage and plan");
  await expect(page.getByRole("meter", { name: "Quota used" })).toHaveAttribute("aria-valuetext", "3 of 3");
  await expect(fact(page.getByRole("main"), "Resets")).toHaveText(/ 1, 00:00 UTC$/);
  await expect(rowsOf(page, "Earlier months")).toHaveText([/1,234$/]);
  await audit(page, "usage");

  const download = async (control: Locator) => {
    const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
    return readFile(await file.path(), "latin1");
  };
  await open("Skills");
  await expect(page.getByText("The Free plan doesn't include skills")).toBeVisible();
  expect(await download(page.getByRole("link", { name: "Download triage" }))).toContain("triage/SKILL.md");
  await audit(page, "skills-not-in-plan");
  for (const title of ["Overview", "Logs"]) {
    await open(title);
    await expect(heading(page)).toHaveText(title);
    await expect(page.getByText("The Free plan doesn't include analytics")).toBeVisible();
  }
  await audit(page, "logs-not-in-plan");
  await button(page, "Export").click();
  expect(await download(page.getByRole("menuitem", { name: "CSV" }))).toContain("notes_list");

  await open("Home");
  await expect(page.getByRole("meter")).toBeVisible();
});
