import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, visit } from "./support/fixtures";
import { button, override, pick, rowsOf } from "./support/locators";
import { addAgent, addGroup, addNotes, addPerson } from "./support/seed";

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
  const notesRow = rowsOf(page, "Access by service").filter({ hasText: "notes" });
  await button(page, "Allow reads only for notes").click();
  await expect(notesRow).toHaveText([/3 allowed/]);

  await page.getByRole("radio", { name: "All tools" }).click();
  await page.getByRole("searchbox").fill("notes_");
  await expect(rowsOf(page, "Access by tool")).toHaveCount(4);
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
  await audit(page, "bulk-failed");

  await visit(page, `/members/${admin.id}`);
  await override(page, "notes", "Deny").click();
  await expect(page.getByRole("dialog")).toContainText("only an owner can give back");
  await visit(page, `/policies/edit?subject=${admin.id}&tool=notes_create&field=text&type=max_length`);
  await expect(page.getByRole("main")).toContainText("only an owner can give back");

  await visit(page, "/settings?tab=access");
  await expect(notesRow).toHaveText([/Admins only/]);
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
  await button(dialog, "Start from their version").click();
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
  expectedErrors,
}) => {
  expectedErrors.push(/status of 404.*search_tools/);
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
    /^(Invite|Create|Add|Manage$|Edit|Delete|Revoke|Rotate|Take|Detach|Grant|Set|Rename|Force|Disable|Replace|Allow reads only|Clear overrides)/;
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

  await agent.call("notes_list");
  await agent.call("notes_create", { text: "Refused" });
  await rest(`DELETE /users/${agent.id}`);
  await visit(page, "/access");
  await pick(page, "Choose a service", "notes");
  const reviewed = rowsOf(page, "Access to this service");
  await expect(reviewed).toHaveText([/Release botRemoved.*Every tool.*until.*Some tools.*until.*11$/, /Operator/]);
  await expect(page.getByText("2 members could use it. 1 did.")).toBeVisible();
  await audit(page, "access-review");
  await reviewed.first().getByRole("link").first().click();
  await expect(rowsOf(page, "Calls")).toHaveText([/notes_list.*Success/]);
  await expect(button(page, "Remove the filter Release bot")).toBeVisible();
});

test.describe("with more tools than fit a page", () => {
  const tools = ["get", "delete"].flatMap((verb) =>
    Array.from({ length: 60 }, (_, index) => ({ name: `${verb}_item${index}`, description: "An item." })),
  );
  test.use({ upstreamOptions: { tools } });

  test("every match of a search is denied at once", async ({ dashboard: page, gateway, rest, upstream }) => {
    await addNotes(rest, upstream);
    const agent = await addAgent(gateway);
    await visit(page, `/members/${agent.id}`);
    await page.getByRole("searchbox").fill("Delete item");
    await button(page, "Search all tools").click();
    await page.getByRole("checkbox", { name: "Select notes_delete_item0" }).check();
    await button(page, "Select all 60").click();
    const bar = page.getByRole("group", { name: "Change the selected rows" });
    await expect(bar).toContainText("60 selected");
    await audit(page, "bulk-selected");
    await button(bar, "Deny").click();
    await button(page.getByRole("dialog"), "Deny").click();
    await expect(page.getByText("Saved 60 changes.")).toBeVisible();
    expect((await agent.call("notes_delete_item59")).error.details.rule).toBe("member_tool");
    const { services } = (await rest(`GET /users/${agent.id}/permission-summary`)).body;
    expect(services).toContainEqual(expect.objectContaining({ name: "notes", allowed_tool_count: 60 }));
  });
});
