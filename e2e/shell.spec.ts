import { expect, type Page } from "@playwright/test";
import { audit } from "./support/audit";
import { signInAs, test, untilInteractive, visit } from "./support/fixtures";
import { button, heading, navigation, rowsOf } from "./support/locators";
import { addAgent, addNotes, addPerson } from "./support/seed";

const accountMenu = (page: Page) => page.getByRole("button", { name: "Account menu" });

test("a chosen theme is applied before the page's scripts load", async ({ dashboard: page, expectedErrors }) => {
  await visit(page, "/keys");
  await accountMenu(page).click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  await expect(page.locator("html")).toHaveClass("dark");

  expectedErrors.push(/net::ERR_FAILED/);
  await page.route("**/_next/**/*.js*", (route) => route.abort());
  await page.reload();
  await expect(page.locator("html")).toHaveClass("dark");
  await expect(rowsOf(page, "Keys")).toHaveText([/Initial key/]);
});

test("the operator creates an organization, which starts empty, and switches back", async ({
  dashboard: page,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  await visit(page, "/services");
  await accountMenu(page).click();
  await page.getByRole("menuitem", { name: "New organization" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("Staging");
  await page.keyboard.press("Enter");
  await expect(accountMenu(page)).toContainText("Staging");
  await expect(button(page, "Add service")).toBeVisible();

  await untilInteractive(page);
  await accountMenu(page).click();
  await page.getByRole("menuitemradio", { name: "My organization" }).click();
  await expect(page.getByText("1 service with 4 tools.")).toBeVisible();
});

test("a member sees only what they can use", async ({ page, gateway, rest, upstream }) => {
  await addNotes(rest, upstream, { default_access: "everyone" });
  await addNotes(rest, upstream, { name: "payroll" });
  await (await addAgent(gateway)).call("notes_list");
  await signInAs(page, gateway.url, (await addPerson(gateway)).login);
  await visit(page, "/");
  await expect(navigation(page).getByRole("link")).toHaveText([
    ...["Home", "Services", "Catalog", "Connections", "Workflows", "Skills", "Context", "Approvals", "Emergency stop"],
    ...["Connect a client", "Connected apps", "Keys", "API reference"],
    ...["Overview", "Logs", "Spending", "Usage and plan"],
  ]);
  await expect(page.getByText("No calls in the last 7 days")).toBeVisible();

  await navigation(page).getByRole("link", { name: "Services" }).click();
  await expect(rowsOf(page, "Services").filter({ hasNotText: "Built in" })).toHaveText([/notes/]);
  await expect(button(page, "Add service")).toHaveCount(0);
  await page.getByRole("link", { name: "notes" }).click();
  await expect(rowsOf(page, "Tools")).toHaveCount(4);
  await expect(page.getByRole("tab", { name: "Settings" })).toHaveCount(0);

  await visit(page, "/members");
  await expect(heading(page)).toHaveText("You can't open this page");
  await audit(page, "not-allowed");
});
