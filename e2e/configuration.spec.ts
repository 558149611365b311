import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button } from "./support/locators";
import { addNotes } from "./support/seed";

test("an admin downloads the file, edits it, sees its faults and its plan, and applies it", async ({
  dashboard: page,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(400), refusedRequest(428));
  await addNotes(rest, upstream, { auth: { type: "bearer", token: "the-first-token" } });
  await rest("POST /groups", { name: "Old" });
  await visit(page, "/configuration");
  await audit(page, "configuration-empty");

  const downloading = page.waitForEvent("download");
  await button(page, "Download").click();
  const path = await (await downloading).path();
  const exported = await readFile(path, "utf8");
  await page.locator("input[type=file]").setInputFiles(path);
  const box = page.getByLabel("File to apply");
  await expect(box).toHaveValue(exported);
  await button(page, "Show the plan").click();
  await expect(page.getByText("No changes.")).toBeVisible();

  const edited = exported.replace("- name: Old", "- name: Support\n    deny_tools: [notes_crate]");
  await box.fill(edited);
  await button(page, "Show the plan").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("groups[0].deny_tools[0]");
  await audit(page, "configuration-refused");

  await box.fill(edited.replace("crate", "create").replace("kind: mcp", "kind: mcp\n    display_name: Notebook"));
  await page.getByText("It names 1 secret").click();
  await page.getByLabel("TG_NOTES_TOKEN", { exact: true }).fill("the-second-token");
  await page.getByLabel("Delete what the file leaves out").check();
  await button(page, "Show the plan").click();
  await expect(page.getByRole("list", { name: "Changes" }).getByRole("listitem")).toContainText([
    "Service notes",
    "secrets: replaced",
    "Group Support",
    "Group Old",
    "Tool rule notes_create for Support",
  ]);
  await button(page, "Apply 5 changes").scrollIntoViewIfNeeded();
  await audit(page, "configuration-plan");

  await button(page, "Apply 5 changes").click();
  await button(page.getByRole("dialog", { name: "Apply this plan?" }), "Apply").click();
  await expect(page.getByText("Applied 5 changes.")).toBeVisible();
  expect((await rest("GET /groups")).body.groups).toMatchObject([{ name: "Support" }]);
  await rest("POST /tools/call/notes_list", {});
  expect(upstream.calls.at(-1)?.headers.authorization).toBe("Bearer the-second-token");

  await box.fill(exported.replace("name: notes", "name: copy"));
  await button(page, "Show the plan").click();
  await expect(page.getByText("send TG_NOTES_TOKEN to")).toBeVisible();
  await audit(page, "configuration-question");
  await button(page, "Trust the file and go on").click();
  await expect(page.getByRole("list", { name: "Changes" })).toContainText("Service copy");
});
