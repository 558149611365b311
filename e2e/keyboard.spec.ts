import { expect, type Locator, type Page } from "@playwright/test";
import { createDialogs } from "../components/shell/destinations";
import { restClient } from "../test/support/clients";
import { audit } from "./support/audit";
import { signInAs, test, untilInteractive, visit } from "./support/fixtures";
import { auditKeyboard, expectRoundTrip, findKeyboardProblems, tabThrough, tabTo } from "./support/keyboard";
import { button, heading, navigation } from "./support/locators";
import { addAgent, addNotes, addPerson } from "./support/seed";

// demo.spec.ts tabs through every page. These tests have what lies over and between the pages.

const link = (page: Page, name: string) => page.getByRole("main").getByRole("link", { name, exact: true });

async function activate(control: Locator) {
  await tabTo(control);
  await control.page().keyboard.press("Enter");
}

async function type(field: Locator, text: string) {
  await tabTo(field);
  await field.page().keyboard.type(text);
}

async function command(page: Page, text: string) {
  await page.keyboard.press("ControlOrMeta+k");
  await type(page.getByRole("dialog").getByRole("combobox"), text);
  await expect(page.getByRole("option", { selected: true })).toContainText(text);
  await page.keyboard.press("Enter");
}

test("the walk notices what a keyboard can't reach, see or leave", async ({ page }) => {
  await page.setContent(`<main>
    <button style="outline: none">Unseen</button>
    <button tabindex="-1">Skipped</button>
    <span style="cursor: pointer">Clicked</span>
    <button onkeydown="event.preventDefault()">Trap</button>
  </main>`);
  expect(await findKeyboardProblems(page.getByRole("main"))).toEqual([
    expect.stringMatching(/^No visible focus: .*Unseen/),
    expect.stringMatching(/^Not reached: .*Skipped/),
    expect.stringMatching(/^For a mouse only: .*Clicked/),
    "Tab is trapped",
  ]);
});

test("the sidebar, menus, panels and dialogs take the focus and give it back", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream, { auth: { type: "bearer", token: "a-token-for-the-notes" } });
  await addAgent(gateway);
  const [dialog, menu] = [page.getByRole("dialog"), page.getByRole("menu")];

  await visit(page, "/keys");
  await page.keyboard.press("Tab");
  await tabThrough(page.getByRole("banner"), "sidebar");
  await expectRoundTrip(page.getByRole("button", { name: "Account menu" }), menu);
  await expectRoundTrip(page.getByRole("banner").getByRole("button", { name: "Search" }), dialog);
  await expectRoundTrip(button(page, "Create key"), dialog);
  const panel = page.locator("[data-peek]");
  await expectRoundTrip(button(page, "Initial key"), panel, () => tabThrough(panel, "peek panel"));

  await test.step("a dialog that a menu opens returns to the menu's button", async () => {
    await visit(page, "/connections?service=notes");
    const more = page.getByRole("button", { name: "More for" }).first();
    await activate(more);
    await expect(menu.getByRole("menuitem").first()).toBeFocused();
    await page.keyboard.press("End");
    await expect(menu.getByRole("menuitem", { name: "Remove" })).toBeFocused();
    await page.keyboard.press("Enter");
    await tabThrough(dialog, "confirmation");
    await page.keyboard.press("Escape");
    await expect(more).toBeFocused();
  });

  for (const { href, label } of createDialogs.filter(({ href }) => href.includes("?"))) {
    await command(page, label.english);
    await expect(page).toHaveURL(href);
    await expect(dialog.and(page.locator(":focus-within"))).toBeVisible();
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    await tabThrough(dialog, label.english);
    await page.keyboard.press("Escape");
    await expect(dialog).toHaveCount(0);
    await expect(page).toHaveURL(href.split("?")[0]!);
  }
});

test("a new member writes a skill, runs a tool and connects a client with keys alone", async ({
  page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream, { default_access: "everyone" });
  await signInAs(page, gateway.url, (await addPerson(gateway)).login);
  const dialog = page.getByRole("dialog");
  await visit(page, "/");
  await audit(page, "member-home");

  await activate(link(page, "Create skill"));
  await type(dialog.getByLabel("Name"), "weekly-report");
  await type(dialog.getByLabel("Summary"), "Write the report.\n");
  await tabTo(page.locator(".cm-content"));
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("Be brief.");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();

  await command(page, "notes_echo");
  await type(page.getByLabel("message"), "hello from the keys");
  await activate(button(page, "Run"));
  await expect(page.getByRole("group", { name: "result" })).toContainText("hello from the keys");
  await tabTo(page.getByRole("tab", { name: "Run" }));
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("tab", { name: "Schema", selected: true })).toBeFocused();

  await activate(navigation(page).getByRole("link", { name: "Home" }));
  await activate(link(page, "Set up your client"));
  await activate(button(page, "Use a key instead"));
  await type(dialog.getByLabel("Name"), "Laptop\n");
  const asMember = restClient(gateway.url, await page.getByRole("group", { name: "API key" }).innerText());
  const [{ skill_id }] = (await asMember("GET /skills")).body.skills;
  expect((await asMember(`GET /skills/${skill_id}`)).text).toContain("Be brief.");
  await asMember("POST /tools/call/notes_list", { arguments: {} });

  await visit(page, "/");
  await expect(page.getByRole("table")).toContainText("notes_list");
  await expect(page.getByRole("region", { name: "Get started" })).toHaveCount(0);
});

test("the page that resumes a sign-in leads on at once", async ({ dashboard: page }) => {
  await page.goto("/sign-in/resume", { waitUntil: "commit" });
  await expect(heading(page)).toHaveText("Get started");
  await untilInteractive(page);
  await auditKeyboard(page, "checklist");
});
