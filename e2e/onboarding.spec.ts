import { expect } from "@playwright/test";
import { restClient } from "../test/support/clients";
import { mailTools } from "../test/support/mail-tools";
import { audit } from "./support/audit";
import { test, visit } from "./support/fixtures";
import { button, heading, navigation, override, rowsOf } from "./support/locators";
import { addNotes } from "./support/seed";

test.use({ upstreamOptions: { tools: mailTools } });

test("an invited member's calls obey their group's grant, a denial and a domain policy", async ({
  dashboard: page,
  browser,
  gateway,
  rest,
  upstream,
}) => {
  test.slow();
  await addNotes(rest, upstream, { name: "mail" });
  const dialog = page.getByRole("dialog");

  const apiKey = await test.step("invite a person, who joins and makes a key", async () => {
    await visit(page, "/members");
    await button(page, "Invite people").click();
    await dialog.getByLabel("Email").fill("newcomer@example.com");
    await button(dialog, "Invite").click();
    await expect(dialog).toContainText("No mail went out");
    const link = await dialog.getByRole("group", { name: "invitation link" }).innerText();
    await audit(page, "invitation-link");
    await button(dialog, "Done").click();

    const theirs = await browser.newPage();
    await visit(theirs, link);
    await theirs.getByLabel("Your name").fill("Newcomer");
    await theirs.getByLabel("Password").fill("a long new password");
    await button(theirs, "Join").click();
    await expect(heading(theirs)).toHaveText("Home");
    await visit(theirs, `${gateway.url}/keys?new=true`);
    await theirs.getByLabel("Name").fill("Laptop");
    await theirs.getByRole("checkbox", { name: "Confirm writes" }).uncheck();
    await button(theirs.getByRole("dialog"), "Create key").click();
    const key = await theirs.getByRole("group", { name: "API key" }).innerText();
    await theirs.close();
    return key;
  });
  const call = async (tool: string, args: object = {}) =>
    (await restClient(gateway.url, apiKey)(`POST /tools/call/${tool}`, { arguments: args })).body;
  expect((await call("mail_search")).error.details.rule).toBe("role_default");

  await test.step("put them in a group, and grant it the service", async () => {
    await navigation(page).getByRole("link", { name: "Groups" }).click();
    await button(page, "Create group").click();
    await dialog.getByLabel("Name").fill("Support");
    await button(dialog, "Create group").click();
    await button(page, "Add members").click();
    await dialog.getByRole("checkbox", { name: "Newcomer" }).check();
    await button(dialog, "Add to group").click();
    await expect(rowsOf(page, "Members")).toHaveText([/Newcomer/]);
    await page.getByRole("tab", { name: "Tool access" }).click();
    await override(page, "mail", "Allow").click();
    await expect(rowsOf(page, "Access by service").filter({ hasText: "Select mail" })).toHaveText([
      /AllowedGroup Support, for the service/,
    ]);
    expect((await call("mail_search")).status).toBe("success");
    expect((await call("mail_send", { to: "press@other.test" })).status).toBe("success");
  });

  await test.step("deny one tool, after a replay", async () => {
    await page.getByRole("button", { name: "mail 3 tools" }).click();
    await override(page, "mail_search", "Deny").click();
    await button(dialog, "Replay the last 30 days").click();
    // The call from before the grant counts too, since today's rules would let it through.
    await expect(dialog).toContainText("would have blocked 2.");
    await audit(page, "deny-replay");
    await button(dialog, "Deny").click();
    await expect(rowsOf(page, "Access by tool").filter({ hasText: "mail_search" })).toContainText(
      "DeniedGroup Support, for this tool",
    );
    expect((await call("mail_search")).error.details).toMatchObject({ rule: "group_tool", group: "Support" });
  });

  await test.step("limit another to a domain, with a copy to audit", async () => {
    await rowsOf(page, "Access by tool")
      .filter({ hasText: "mail_send" })
      .getByRole("link", { name: "Add policy" })
      .click();
    await page.getByLabel("Field", { exact: true }).selectOption("to");
    await page.getByRole("button", { name: "Only these domains" }).click();
    await page.getByRole("textbox", { name: "Domains" }).fill("example.com");
    await button(page, "Replay the last 30 days").click();
    await expect(page.getByRole("region", { name: "Replay" })).toContainText("would have blocked 1.");
    await page.getByRole("button", { name: /^Save \d+ policies/ }).click();
    const saved = page.getByRole("list", { name: "Saved policies" }).getByRole("listitem");
    await expect(saved).toHaveCount(3);
    expect((await call("mail_send", { to: "team@example.com" })).result).toEqual({ to: "team@example.com" });
    expect((await call("mail_send", { to: "press@other.test" })).error.code).toBe("POLICY_VIOLATION");

    await page.getByLabel("Field", { exact: true }).selectOption("cc");
    await page.getByRole("button", { name: "Always add" }).click();
    await page.getByRole("textbox", { name: "What to add" }).fill("audit@example.com");
    await button(page, "Save policy").click();
    await expect(saved).toHaveCount(4);
    expect((await call("mail_send", { to: "team@example.com" })).result.cc).toBe("audit@example.com");
  });
  expect(upstream.calls).toHaveLength(4);
});
