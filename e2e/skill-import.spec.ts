import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Locator, type Page } from "@playwright/test";
import { fileClient, skillFile, zipOf } from "../test/support/zips";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, heading, rowsOf } from "./support/locators";

async function choose(page: Page, picker: Locator, files: Parameters<Locator["setInputFiles"]>[0]) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), picker.click()]);
  await chooser.setFiles(files);
}

test("skills are imported from a zip, a folder and a dropped file, and then found", async ({
  dashboard: page,
  gateway,
  rest,
  expectedErrors,
}, { outputDir }) => {
  await visit(page, "/skills");
  await expect(page.getByText("No skills yet")).toBeVisible();
  await audit(page, "skills-empty");

  await button(page, "Import").click();
  const dialog = page.getByRole("dialog", { name: "Import skills" });
  const zip = zipOf({
    "main/rye/SKILL.md": skillFile("rye"),
    "main/spelt/SKILL.md": skillFile("spelt"),
    "main/README.md": "",
    "main/draft/SKILL.md": "No front matter",
  });
  expectedErrors.push(refusedRequest(400));
  await choose(page, button(dialog, "Choose files"), [
    { name: "kitchen.zip", mimeType: "application/zip", buffer: zip },
    { name: "faulty.md", mimeType: "text/markdown", buffer: Buffer.from('---\nname: a\ndescription: "b\n---\n') },
  ]);
  await button(dialog, "Import 2 valid skills").click();
  await expect(dialog.getByText("Imported 2 skills from kitchen.zip")).toBeVisible();
  await expect(dialog.getByText("A skill was left out")).toContainText("main/draft/");
  await expect(dialog.getByRole("alert")).toContainText("line 3");
  await dialog.getByText("1 file left out").click();
  await expect(dialog.getByText("main/README.md")).toBeVisible();
  await audit(page, "skills-import");

  const folder = join(outputDir, "pastry");
  mkdirSync(join(folder, "notes"), { recursive: true });
  writeFileSync(join(folder, "SKILL.md"), skillFile("pastry"));
  writeFileSync(join(folder, "notes", "fold.bin"), Buffer.from([0, 255]));
  await choose(page, button(dialog, "Choose a folder"), folder);
  await expect(dialog.getByText("Imported 1 skill from pastry")).toBeVisible();
  const [pastry] = (await rest("GET /skills?query=pastry")).body.skills;
  const files = await fileClient(gateway.url).download(pastry.skill_id);
  expect(files["pastry/notes/fold.bin"]?.content).toEqual(Buffer.from([0, 255]));
  await button(dialog, "Done").click();
  await expect(dialog).toBeHidden();

  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "SKILL.md"));
    return transfer;
  }, skillFile("bagels"));
  await page.dispatchEvent("h1", "drop", { dataTransfer });
  await expect(dialog.getByRole("link", { name: "bagels" })).toBeVisible();
  await button(dialog, "Done").click();
  await expect(rowsOf(page, "Skills")).toHaveCount(4);
  await audit(page, "skills");

  await page.getByRole("searchbox", { name: "Search skills" }).fill("pastry");
  await expect(rowsOf(page, "Skills")).toHaveCount(1);
  await expect(page.getByRole("link", { name: "pastry" })).toHaveAttribute("href", `/skills/${pastry.skill_id}`);
  await page.getByRole("combobox", { name: "Source" }).selectOption("Shared with me");
  await button(page, "Clear filters").click();
  await expect(rowsOf(page, "Skills")).toHaveCount(4);

  await visit(page, "/skills?new=true");
  const form = page.getByRole("dialog", { name: "Create a skill" });
  await form.getByLabel("Name").fill("Weekly report");
  await form.getByLabel("Summary").fill("Use on Fridays.");
  await button(form, "Create skill").click();
  await expect(heading(page)).toHaveText("Weekly report");

  await visit(page, `/skills/${pastry.skill_id}`);
  await button(page, "Import a new version").click();
  const update = page.getByRole("dialog", { name: "Import a new version" });
  const buffer = zipOf({ "SKILL.md": skillFile("puff-pastry") });
  await choose(page, button(update, "Choose a file"), { name: "puff.zip", mimeType: "application/zip", buffer });
  await expect(update.getByText("Imported 1 skill from puff.zip")).toBeVisible();
  await button(update, "Done").click();
  await expect(heading(page)).toHaveText("puff-pastry");
});
