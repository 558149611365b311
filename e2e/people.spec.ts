import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, type Page } from "@playwright/test";
import { signIn, trpcClient } from "../test/support/clients";
import { operator } from "../test/support/gateway";
import { audit } from "./support/audit";
import { refusedRequest, test, untilInteractive, visit } from "./support/fixtures";
import { button, heading, pick, rowsOf } from "./support/locators";
import { addPerson } from "./support/seed";

async function manage(page: Page, item: string): Promise<void> {
  await button(page, "Manage").click();
  await page.getByRole("menuitem", { name: item }).click();
}

test("a person is suspended, resumed, and removed with their agent handed over", async ({
  dashboard: page,
  gateway,
  rest,
}) => {
  const leaver = await addPerson(gateway, "admin");
  const heir = await addPerson(gateway);
  const session = trpcClient(gateway.url, await signIn(gateway.url, leaver.login));
  const agent = await session.mutate("create_agent", { name: "Release bot" });
  const dialog = page.getByRole("dialog");

  await visit(page, `/members?role=admin&peek=${leaver.id}`);
  await manage(page, "Suspend");
  await expect(dialog).toContainText("Their agents keep running");
  await audit(page, "suspend");
  await button(dialog, "Suspend").click();
  await expect(rowsOf(page, "Members")).toHaveText([/Test admin.*Suspended/]);
  expect((await session.query("get_me")).error.code).toBe("UNAUTHENTICATED");
  await visit(page, "/members?status=suspended");
  await expect(rowsOf(page, "Members")).toHaveText([/Test admin/]);

  await page.getByRole("link", { name: "Test admin" }).click();
  await manage(page, "Resume");
  await expect(page.getByText("Suspended")).toHaveCount(0);
  await signIn(gateway.url, leaver.login);

  await manage(page, "Remove");
  await pick(page, "Hand over 1 agent to", "Test member");
  await button(dialog, "Remove").click();
  await expect(rowsOf(page, "Members")).toHaveText([/Operator/, /Test member/, /Release bot/]);
  expect((await rest(`GET /users/${agent.user_id}`)).body.sponsor.user_id).toBe(heir.id);
});

test("a team is invited at once, and joins a group at once", async ({ dashboard: page, rest, expectedErrors }) => {
  expectedErrors.push(refusedRequest(409));
  const dialog = page.getByRole("dialog");
  await visit(page, "/members?invite=true");
  await dialog.getByLabel("Email addresses").fill("first@example.com\nsecond.example.com");
  await button(dialog, "Invite").click();
  await expect(dialog).toContainText("this line can't be read: second.example.com");
  await dialog.getByLabel("Email addresses").fill(`first@example.com\n${operator.email}, Second <second@example.com>`);
  await button(dialog, "Invite").click();
  await expect(dialog.getByRole("group", { name: "invitation links" })).toHaveText(
    /^first@example.com\s+http\S+\s+second@example.com\s+http\S+$/,
  );
  await expect(dialog.getByRole("alert")).toContainText(operator.email);
  await audit(page, "invitation-links");

  const { group_id } = (await rest("POST /groups", { name: "Support" })).body;
  await visit(page, `/groups/${group_id}`);
  await button(page, "Add members").click();
  await button(dialog, "Add to group").click();
  await expect(dialog).toContainText("Select at least one.");
  await button(dialog, "Select the 3 listed").click();
  await dialog.getByRole("checkbox", { name: "Operator" }).uncheck();
  await audit(page, "add-members");
  await button(dialog, "Add to group").click();
  await expect(rowsOf(page, "Members")).toHaveText([/first@example.com/, /Second/]);

  await visit(page, "/members?status=invited&page=2");
  await button(page, "Go to the first page").click();
  await expect(rowsOf(page, "Members")).toHaveCount(2);
});

test("someone with an account joins a second organization with its password", async ({
  page,
  gateway,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(401));
  const { login } = await addPerson(gateway);
  const owner = trpcClient(gateway.url, await signIn(gateway.url));
  const { organization_id } = await owner.mutate("create_organization", { name: "Staging" });
  await owner.mutate("switch_organization", { organization_id });
  await visit(page, (await owner.mutate("invite_user", { email: login.email, name: "Test member" })).link);
  await page.getByLabel("Password").fill("not the password");
  await button(page, "Join").click();
  await expect(page.getByText("The email or password is wrong.")).toBeVisible();
  await page.getByLabel("Password").fill(login.password);
  await button(page, "Join").click();
  await expect(page.getByRole("button", { name: "Account menu" })).toContainText("Staging");
});

test("a forgotten password is reset through the operator's link, and then changed", async ({ page, gateway }) => {
  await visit(page, "/sign-in");
  await page.getByRole("link", { name: "Forgot your password?" }).click();
  await expect(heading(page)).toHaveText("Forgot your password?");
  await page.getByLabel("Email").fill(operator.email);
  await button(page, "Get a reset link").click();
  await expect(page.getByRole("group", { name: "reset command" })).toHaveText(
    `toolgate reset-password ${operator.email}`,
  );
  await expect(page.getByRole("group", { name: "command for a clone" })).toHaveText(
    `npm start -- reset-password ${operator.email}`,
  );
  await audit(page, "forgot-password");

  const { stdout } = await promisify(execFile)(process.execPath, ["dist/main.js", "reset-password", operator.email], {
    env: gateway.storage.env,
  });
  await visit(page, /\/reset-password\?\S+/.exec(stdout)![0]);
  await audit(page, "reset-password");
  await page.getByLabel("New password").fill("the first new one");
  await button(page, "Set password").click();
  await expect(page).toHaveURL("/");
  await untilInteractive(page);

  await page.getByRole("button", { name: "Account menu" }).click();
  await page.getByRole("menuitem", { name: "Your account" }).click();
  await button(page, "Change password").click();
  await page.getByLabel("Current password").fill("the first new one");
  await page.getByLabel("New password").fill("the second new one");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Your password is changed.")).toBeVisible();
  await signIn(gateway.url, { ...operator, password: "the second new one" });
});
