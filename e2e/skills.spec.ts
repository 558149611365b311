import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, type Page } from "@playwright/test";
import { connectMcp, signIn, trpcClient, type RestClient } from "../test/support/clients";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, visit } from "./support/fixtures";
import { button, heading, navigation, pick } from "./support/locators";
import { addPerson } from "./support/seed";

const tree = (page: Page) => page.getByRole("tree", { name: "Files" });
const row = (page: Page, path: string) => tree(page).locator(`[data-path="${path}"]`);
const editor = (page: Page, path: string) => page.getByRole("textbox", { name: `Source of ${path}` });
const dialog = (page: Page) => page.getByRole("dialog");
const preview = (page: Page) => page.getByRole("group", { name: "Preview" });
const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

async function addSkill(rest: RestClient, files: Record<string, string> = {}) {
  const body = "# Releasing\n\nFollow [the checklist](references/checklist.md).";
  const created = await rest("POST /skills", { name: "releasing", description: "Ship a release.", body });
  const id: string = created.body.skill_id;
  const write = async (path: string, content: string) =>
    expect((await rest(`PUT /skills/${id}/file`, { path, content })).status).toBe(200);
  for (const [path, content] of Object.entries(files)) await write(path, content);
  const read = async (path: string) => (await rest(`GET /skills/${id}/file?path=${path}`)).body.content;
  return { id, write, read };
}

/** Types into the open dialog's path, and waits until the dialog has given the focus back. */
async function typePath(page: Page, text: string) {
  await expect(dialog(page).getByLabel("Path")).toBeFocused();
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
  await expect(dialog(page)).toBeHidden();
}

async function save(page: Page) {
  await page.keyboard.press("ControlOrMeta+s");
  await expect(button(page, "Saved")).toBeVisible();
}

async function dropFiles(page: Page, onto: string, files: Record<string, string>) {
  const dataTransfer = await page.evaluateHandle((texts) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(texts)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await row(page, onto).dispatchEvent("drop", { dataTransfer });
}

/** A real drop, since only the browser can make one that holds a folder. */
async function dropFolder(page: Page, onto: string, name: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    const file = test.info().outputPath(name, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  const { x, y } = (await row(page, onto).boundingBox())!;
  const data = { items: [], files: [test.info().outputPath(name)], dragOperationsMask: 1 };
  const browser = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", { type, x: x + 50, y: y + 10, data });
}

test("a skill is built by mouse and by keyboard, shared, read by another member's agent, and restored", async ({
  dashboard: page,
  gateway,
  rest,
}) => {
  const { id } = await addSkill(rest);
  const { login } = await addPerson(gateway);
  const { api_key } = await trpcClient(gateway.url, await signIn(gateway.url, login)).mutate("create_key", {
    name: "Agent",
  });
  const agent = await connectMcp(gateway.url, api_key);
  const readAsAgent = (path: string) => agent.call("read_skill_file", { skill_id: id, path });
  const { keyboard } = page;
  await visit(page, `/skills/${id}`);
  await expect(page.getByRole("group", { name: "Hints for this file" })).toContainText("references/checklist.md");
  await audit(page, "skill-new");

  await test.step("by mouse", async () => {
    await button(page, "New folder").click();
    await dialog(page).getByLabel("Path").fill("references");
    await button(page, "Create folder").click();
    await expect(dialog(page)).toBeHidden();
    await row(page, "SKILL.md").click({ button: "right" });
    await page.getByRole("menuitem", { name: "New file" }).click();
    await dialog(page).getByLabel("Path").fill("checklist.md");
    await button(page, "Create file").click();
    await editor(page, "checklist.md").fill("Tag the commit.");
    // The draft moves with its file.
    await row(page, "checklist.md").dragTo(row(page, "references"));
    await expect(editor(page, "references/checklist.md")).toHaveText("Tag the commit.");
    await button(page, "Save").click();
    await expect(button(page, "Saved")).toBeVisible();
    await tree(page).focus();
    await dropFiles(page, "references", { "notes.txt": "Old notes" });
    await expect(row(page, "references/notes.txt")).toBeVisible();
    await expect(dialog(page)).toBeHidden();
  });

  await test.step("by keyboard", async () => {
    await expect(tree(page)).toBeFocused();
    await keyboard.press("Delete");
    await button(page, "Delete file").press("Enter");
    await expect(row(page, "references/notes.txt")).toBeHidden();
    await expect(tree(page)).toBeFocused();
    await keyboard.press("End");
    await keyboard.press("n");
    await typePath(page, "scripts/draft.sh");
    await expect(editor(page, "scripts/draft.sh")).toBeFocused();
    await keyboard.type("git tag v1");
    await save(page);
    await keyboard.press("Escape");
    await keyboard.press("Tab");
    await expect(page.getByLabel("Executable")).toBeFocused();
    await keyboard.press("Space");
    await expect
      .poll(async () => (await rest(`GET /skills/${id}/file?path=scripts/draft.sh`)).body.executable)
      .toBe(true);
    await expect(row(page, "scripts/draft.sh")).toBeVisible();
    await tree(page).press("F2");
    await typePath(page, "git/tag");
    await expect(row(page, "scripts/git/tag.sh")).toBeVisible();
    await expect(tree(page)).toBeFocused();
    await keyboard.press("/");
    await page.getByLabel("Search in files").fill("TAG THE");
    await page.getByRole("button", { name: "1 Tag the commit." }).press("Enter");
    await expect(editor(page, "references/checklist.md")).toBeFocused();
    await keyboard.type("Never ");
    await save(page);
    await audit(page, "skill-search");
  });

  await test.step("share", async () => {
    expect((await readAsAgent("SKILL.md")).error.code).toBe("NOT_FOUND");
    await button(page, "Share").click();
    await pick(page, "Add a member or group", "Test member");
    await expect(page.getByLabel("Access of Test member")).toHaveValue("read");
    await audit(page, "skill-share");
    await button(dialog(page), "Save").click();
    await expect(dialog(page)).toBeHidden();
    expect(await readAsAgent("scripts/git/tag.sh")).toMatchObject({ content: "git tag v1", executable: true });
    expect((await readAsAgent("references/checklist.md")).content).toBe("Never Tag the commit.");
  });

  await test.step("restore", async () => {
    await openTab(page, "History");
    await expect(page.getByRole("group", { name: "Changes to references/checklist.md" }).locator("ins")).toHaveText(
      "Never",
    );
    await audit(page, "skill-history");
    await page.getByRole("button", { name: "Saved references/notes.txt" }).click();
    await button(page, "Restore this version").click();
    await button(page, "Restore").click();
    await expect(page.getByRole("button", { name: /^Restored version/ })).toHaveAttribute("aria-current", "true");
    const { files } = await agent.call("get_skill", { skill_id: id });
    expect(files).toEqual([
      { path: "references/checklist.md", content: "Tag the commit." },
      { path: "references/notes.txt", content: "Old notes" },
    ]);
    await openTab(page, "Files");
    await expect(tree(page).getByRole("treeitem")).toHaveText(["references", "SKILL.md"]);
  });

  await test.step("a reader can change nothing", async () => {
    await signInAs(page, gateway.url, login);
    await visit(page, `/skills/${id}`);
    await preview(page).getByRole("link", { name: "the checklist" }).click();
    await expect(preview(page)).toHaveText("Tag the commit.");
    await page.getByRole("radio", { name: "Source" }).click();
    await expect(editor(page, "references/checklist.md")).toHaveAttribute("aria-readonly", "true");
    await expect(page.getByRole("button", { name: /Share|New file|Save/ })).toHaveCount(0);
  });
  await agent.client.close();
});

test("a draft survives other files, leaving and a conflict, and keeps its file's line ends", async ({
  dashboard: page,
  rest,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(409));
  const { id, read, write } = await addSkill(rest, { "list.txt": "\ufeffone\r\ntwo\nthree\r\n" });
  await visit(page, "/skills");
  await page.getByRole("link", { name: "releasing" }).click();
  await row(page, "list.txt").click();
  await editor(page, "list.txt").pressSequentially("My ");
  await row(page, "SKILL.md").click();
  await page.getByRole("group", { name: "Unsaved files" }).getByRole("button", { name: "list.txt" }).click();
  await expect(editor(page, "list.txt")).toContainText("My one");

  const stay = async () => {
    await button(page.getByRole("dialog", { name: "Leave without saving?" }), "Cancel").click();
    await expect(dialog(page)).toBeHidden();
  };
  await navigation(page).getByRole("link", { name: "Members" }).click();
  await stay();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Members", exact: true }).click();
  await stay();
  // Back to the list, past the files that were opened.
  await expect(page).toHaveURL(/file=list/);
  await page.evaluate(() => history.go(-window.navigation.currentEntry!.index));
  await stay();
  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  await (await asked).dismiss();

  await write("list.txt", "\ufeffone\r\ntwo\nthree\r\nfour\r\n");
  await editor(page, "list.txt").press("ControlOrMeta+s");
  await expect(page.getByRole("group", { name: "Their change" })).toContainText("added: four");
  await audit(page, "skill-conflict");
  await button(page, "Merge into my draft").click();
  await save(page);
  expect(await read("list.txt")).toBe("\ufeffMy one\r\ntwo\nthree\r\nfour\r\n");

  await dropFiles(page, "list.txt", { "list.txt": "Uploaded" });
  await expect(page.getByRole("dialog", { name: "Replace 1 file?" })).toBeVisible();
  expect(await read("list.txt")).toContain("My one");
  await button(page, "Replace").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(editor(page, "list.txt")).toHaveText("Uploaded");

  await editor(page, "list.txt").fill("Unwanted");
  await button(page, "Delete skill").click();
  await button(dialog(page), "Delete skill").click();
  await expect(heading(page)).toHaveText("Skills");
  expect((await rest(`GET /skills/${id}`)).status).toBe(404);
});

test("a dropped folder keeps its shape, and a text that can't be previewed can still be edited", async ({
  dashboard: page,
  rest,
  expectedErrors,
}) => {
  expectedErrors.push(/Maximum call stack size exceeded/);
  const { id, read } = await addSkill(rest, { "references/deep.md": `${">".repeat(10_000)} Deep` });
  await visit(page, `/skills/${id}`);
  await expect(preview(page).getByRole("heading", { name: "Releasing" })).toBeVisible();
  expect(await (await page.request.get(page.url())).text()).not.toContain('id="user-content-releasing"');

  await dropFolder(page, "references", "kit", { "a.txt": "A", "inner/b c.txt": "B", ".git/HEAD": "", ".DS_Store": "" });
  await expect(row(page, "references/kit/inner")).toBeVisible();
  await expect(dialog(page)).toBeHidden();
  expect([await read("references/kit/a.txt"), await read("references/kit/inner/b%20c.txt")]).toEqual(["A", "B"]);
  await expect(tree(page).locator('[data-path*="/."]')).toHaveCount(0);

  await row(page, "references/deep.md").click();
  await expect(preview(page)).toContainText("can't be previewed", { timeout: 60_000 });
  await editor(page, "references/deep.md").press("ControlOrMeta+a");
  await page.keyboard.insertText("Shallow");
  await expect(preview(page)).toHaveText("Shallow");
});

test("uploaded Markdown, HTML and SVG never run, and load nothing from elsewhere", async ({
  dashboard: page,
  rest,
  upstream,
}) => {
  const { id } = await addSkill(rest);
  const run = "localStorage.ran=1";
  const html = `<script>${run}</script><img src="${upstream.url}" onerror="${run}" onload="${run}">`;
  const files = {
    "page.html": html,
    "logo.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="${run}"><script>${run}</script></svg>`,
    "notes.md": `${html}\n\n[Press](javascript:${run}) ![Remote](${upstream.url}) ![Logo](logo.svg)`,
  };
  await visit(page, `/skills/${id}`);
  const choosing = page.waitForEvent("filechooser");
  await button(page, "Upload files").click();
  await (
    await choosing
  ).setFiles(Object.entries(files).map(([name, text]) => ({ name, mimeType: "", buffer: Buffer.from(text) })));

  await row(page, "notes.md").click();
  await expect(preview(page)).toContainText(html);
  await expect(preview(page).getByRole("link")).toHaveText(["Image: Remote"]);
  await preview(page).getByText("Press").click();
  await expect(preview(page).getByRole("img", { name: "Logo" })).toHaveJSProperty("naturalWidth", 40);
  await row(page, "logo.svg").click();
  await expect(preview(page).getByRole("img", { name: "logo.svg" })).toHaveJSProperty("naturalWidth", 40);
  await row(page, "page.html").click();
  await expect(editor(page, "page.html")).toHaveText(html);
  await expect(preview(page)).toBeHidden();

  for (const path of ["page.html", "logo.svg"]) {
    const downloading = page.waitForEvent("download");
    await page.evaluate((url) => location.assign(url), `/api/files/skills/${id}/raw?path=${path}`);
    expect((await downloading).suggestedFilename()).toBe(path);
  }
  expect(await page.evaluate(() => localStorage.getItem("ran"))).toBeNull();
  expect(upstream.requests).toEqual([]);
});
