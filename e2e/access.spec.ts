import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { restClient } from "../test/support/clients";
import { mailTools } from "../test/support/mail-tools";
import { startMcpUpstream } from "../test/support/mcp-upstream";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, visit } from "./support/fixtures";
import { button, heading, navigation, override, pick, rowsOf } from "./support/locators";
import { addAgent, addGroup, addNotes, addPerson } from "./support/seed";

test("an invited member's calls obey their group's grant, a denial and a domain policy", async ({
  dashboard: page,
  browser,
  gateway,
  rest,
}) => {
  test.slow();
  const upstream = await startMcpUpstream({ tools: mailTools });
  await addNotes(rest, upstream, { name: "mail" });
  const dialog = page.getByRole("dialog");

  const apiKey = await test.step("invite a person, who joins and makes a key", async () => {
    await visit(page, "/members");
    await button(page, "Invite person").click();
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
    await pick(page, "Choose a member", "Newcomer");
    await button(dialog, "Add to group").click();
    await expect(rowsOf(page, "Members")).toHaveText([/Newcomer/]);
    await page.getByRole("tab", { name: "Tool access" }).click();
    await override(page, "mail", "Allow").click();
    await expect(rowsOf(page, "Access by service")).toHaveText([/AllowedGroup Support, for the service/]);
    expect((await call("mail_search")).status).toBe("success");
    expect((await call("mail_send", { to: "press@other.test" })).status).toBe("success");
  });

  await test.step("deny one tool, after a replay", async () => {
    await page.getByRole("button", { name: "mail 3 tools" }).click();
    await override(page, "mail_search", "Deny").click();
    await button(dialog, "Replay the last 30 days").click();
    await expect(dialog).toContainText("would have blocked 1.");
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
    await page.getByRole("radio", { name: "Only these domains" }).check();
    await page.getByRole("textbox", { name: "Domains" }).fill("example.com");
    await button(page, "Replay the last 30 days").click();
    await expect(page.getByRole("region", { name: "Replay" })).toContainText("would have blocked 1.");
    await page.getByRole("button", { name: /^Save \d+ policies/ }).click();
    const saved = page.getByRole("list", { name: "Saved policies" }).getByRole("listitem");
    await expect(saved).toHaveCount(3);
    expect((await call("mail_send", { to: "team@example.com" })).result).toEqual({ to: "team@example.com" });
    expect((await call("mail_send", { to: "press@other.test" })).error.code).toBe("POLICY_VIOLATION");

    await page.getByLabel("Field", { exact: true }).selectOption("cc");
    await page.getByRole("radio", { name: "Always add" }).check();
    await page.getByRole("textbox", { name: "What to add" }).fill("audit@example.com");
    await button(page, "Save policy").click();
    await expect(saved).toHaveCount(4);
    expect((await call("mail_send", { to: "team@example.com" })).result.cc).toBe("audit@example.com");
  });
  expect(upstream.calls).toHaveLength(4);
  await upstream.stop();
});

test("an admin's presets and bulk changes lose nobody's edit, and warn of binding themselves", async ({
  page,
  gateway,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(409));
  await addNotes(rest, upstream);
  const agent = await addAgent(gateway);
  const admin = await addPerson(gateway, "admin");
  await signInAs(page, gateway.url, admin.login);
  await visit(page, `/members/${agent.id}`);
  await button(page, "Reads only for notes").click();
  await expect(rowsOf(page, "Access by service")).toHaveText([/3 of 4 allowed/]);

  await page.getByRole("radio", { name: "All tools" }).click();
  await expect(override(page, "notes_echo", "Allow")).toBeChecked();
  await rest(`PUT /users/${agent.id}/tools/notes_echo`, { enabled: false });
  await override(page, "notes_echo", "Default").click();
  await expect(page.getByText("Someone else changed this meanwhile")).toBeVisible();
  await expect(override(page, "notes_echo", "Deny")).toBeChecked();

  await page.getByRole("checkbox", { name: "Select this page" }).check();
  await rest(`PUT /users/${agent.id}/tools/notes_create`, { enabled: false });
  await button(page.getByRole("group", { name: "Change the selected rows" }), "Allow").click();
  await expect(page.getByRole("alert").filter({ hasText: "1 change failed, 3 saved" })).toContainText("notes_create");
  await expect(override(page, "notes_echo", "Allow")).toBeChecked();
  await expect(page.locator("[data-sonner-toast]")).toHaveCount(0);
  await audit(page, "bulk-failed");

  await visit(page, `/members/${admin.id}`);
  await override(page, "notes", "Deny").click();
  await expect(page.getByRole("dialog")).toContainText("only an owner can give back");
});

test("a management policy is written, attached, and not overwritten by a stale draft", async ({
  dashboard: page,
  gateway,
  rest,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(409));
  const person = await addPerson(gateway);
  const dialog = page.getByRole("dialog");
  const effect = (pattern: string, name: string) =>
    dialog.getByLabel(pattern, { exact: true }).getByRole("radio", { name });
  await visit(page, "/management-policies?new=true");
  await dialog.getByLabel("Name").fill("Help desk");
  await effect("members:*", "Allow").click();
  await audit(page, "management-editor");
  await button(dialog, "Save policy").click();
  await pick(page, "Grant to a member", "Test member");
  await button(dialog, "Attach").click();

  await button(page, "Edit policy").click();
  const { policy_id, name, statements, version } = (await rest("GET /policies")).body.policies.at(-1);
  await rest(`PUT /policies/${policy_id}`, {
    name,
    version,
    statements: [...statements, { effect: "deny", actions: ["members:Manage"] }],
  });
  await effect("audit:Read", "Allow").click();
  await button(dialog, "Save policy").click();
  await expect(dialog).toContainText("Someone else changed this policy meanwhile");
  await button(dialog, "Start again from their version").click();
  await expect(effect("members:Manage", "Deny")).toBeChecked();

  await visit(page, `/members/${person.id}?tab=actions`);
  const actions = rowsOf(page, "Management actions");
  await expect(actions.filter({ hasText: "members:Read" })).toContainText("AllowedThe policy Help desk");
  await expect(actions.filter({ hasText: "members:Manage" })).toContainText("DeniedDenied by the policy Help desk");
});

test("an auditor sees everything, can change nothing, and exports who had access in the past", async ({
  page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  const agent = await addAgent(gateway);
  // The date field holds whole seconds.
  const past = Math.ceil(Date.now() / 1000) * 1000;
  const auditor = await addPerson(gateway);
  const groupId = await addGroup(rest, [auditor.id]);
  const [{ policy_id }] = (await rest("GET /policies")).body.policies;
  await rest(`PUT /policies/${policy_id}/attachments/${groupId}`, { attached: true });
  await expect.poll(() => Date.now()).toBeGreaterThan(past);
  await rest(`PUT /users/${agent.id}/tools/notes_create`, { enabled: false });
  await signInAs(page, gateway.url, auditor.login);

  const changing =
    /^(Invite|Create|Add|Manage$|Edit|Delete|Revoke|Rotate|Take|Detach|Grant|Set|Rename|Force|Disable|Replace|Reads only|Clear overrides)/;
  const views = [
    ["/members", "Release bot"],
    [`/members/${agent.id}?service=notes`, "notes_create"],
    [`/members/${agent.id}?tab=keys&peek=${agent.keyId}`, "Last used"],
    [`/groups/${groupId}`, "member@example.com"],
    [`/groups/${groupId}?tab=actions`, "Auditor"],
    [`/management-policies?peek=${policy_id}`, "audit:Read"],
    ["/services/notes?tab=settings", "Admins only"],
    ["/services/notes?q=create", "notes_create"],
    ["/settings", "Only an owner can change these."],
    ["/history?type=access_rule", "Denied notes_create for Release bot"],
  ];
  for (const [path, text] of views) {
    await visit(page, path);
    await expect(page.getByRole("main")).toContainText(text);
    await expect(page.getByRole("button", { name: changing }), path).toHaveCount(0);
    await expect(page.getByRole("radio", { name: "Deny" }), path).toHaveCount(0);
  }

  await visit(page, "/services/notes?peek=notes_create");
  await page.getByRole("link", { name: "Who can run this" }).click();
  await expect(rowsOf(page, "Access to this tool")).toHaveText([/Operator/]);
  await page.getByLabel("As of").fill(new Date(past).toISOString().slice(0, 19).replace(/:00$/, ""));
  await expect(rowsOf(page, "Access to this tool")).toHaveText([/Operator/, /Release bot.*Override for the service/]);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export CSV").click()]);
  expect(await readFile(await download.path(), "utf8")).toContain("Release bot,,agent,member,true,true,member_service");
});
