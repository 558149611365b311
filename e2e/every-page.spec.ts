import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { heading } from "./support/locators";
import { addAgent, addGroup, addNotes } from "./support/seed";

test("empty and missing pages pass the audit", async ({ dashboard: page, expectedErrors }) => {
  expectedErrors.push(refusedRequest(404));
  const views = [
    ["services-empty", "/services", "Services"],
    ["logs-empty", "/logs", "Logs"],
    ["policies-empty", "/policies", "Parameter policies"],
    ["policy-subjects", "/policies/edit", "Create a policy"],
    ["policy-missing", "/policies/edit?subject=nobody&tool=nothing", "nothing"],
    ["sso-empty", "/settings/sso", "Single sign-on"],
    ["groups-empty", "/groups", "Groups"],
    ["access-empty", "/access", "Access review"],
    ["connections", "/connections", "Connections"],
    ["connections-everyone", "/connections?tab=everyone", "Connections"],
    ["approvals-empty", "/approvals", "Approvals"],
    ["consent-rules-empty", "/consent-rules", "Consent rules"],
    ["emergency-stop", "/emergency-stop", "Emergency stop"],
    ["join-dead", "/join?token=none", "This invitation no longer works"],
    ["missing-group", "/groups/none", "Page not found"],
    ["missing-page", "/nowhere", "Page not found"],
    ["missing-service", "/services/nothing", "Page not found"],
    ["missing-tool", "/tools/nothing", "Page not found"],
    ["missing-member", "/members/nobody", "Page not found"],
  ] as const;
  for (const [name, path, title] of views) {
    await visit(page, path);
    await expect(heading(page)).toHaveText(title);
    await audit(page, name);
  }
});

test("full pages, peek panels, dialogs and menus pass the audit", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  test.slow();
  const longName = "customer_support_knowledge_base_archive";
  await addNotes(rest, upstream);
  await addNotes(rest, upstream, { name: longName, default_access: "everyone" });
  await addAgent(gateway, "Nightly summarizer of customer support conversations, all regions");
  const agent = await addAgent(gateway);
  await rest(`PUT /users/${agent.id}/tools/notes_echo`, { enabled: false });
  await agent.rest("GET /tools/search?query=notes");
  await agent.call("notes_list");
  await agent.call(`${longName}_list`);
  await agent.call("notes_create", { text: "Ship it" });
  await agent.call("notes_wait", { ms: 1000 }, { timeout_seconds: 0.05 });
  const refusal = await agent.call("notes_echo", { message: "hello" });

  const policy = { field_name: "text", policy_type: "max_length", policy_value: { value: 200 } };
  await rest(`PUT /users/${agent.id}/tools/notes_create/policies`, policy);

  const views = [
    ["home", "/", "Home"],
    ["services", "/services", "Services"],
    ["services-peek", "/services?peek=notes", "Services"],
    ["service-tools", `/services/${longName}`, longName],
    ["service-tool-peek", "/services/notes?peek=notes_create", "notes"],
    ["service-settings", "/services/notes?tab=settings", "notes"],
    ["service-health", "/services/notes?tab=health", "notes"],
    ["service-no-changes", "/services/notes?tab=changes", "notes"],
    ["tool-run", `/tools/${longName}_create`, `${longName}_create`],
    ["tool-schema", "/tools/notes_create?tab=schema", "notes_create"],
    ["tool-settings", "/tools/notes_create?tab=settings", "notes_create"],
    ["members", "/members", "Members"],
    ["members-peek", `/members?peek=${agent.id}`, "Members"],
    ["members-create", "/members?new=true", "Members"],
    ["member-services", `/members/${agent.id}`, "Release bot"],
    ["member-tools", `/members/${agent.id}?service=notes`, "Release bot"],
    ["member-keys", `/members/${agent.id}?tab=keys`, "Release bot"],
    ["policies", "/policies", "Parameter policies"],
    ["policy-tools", `/policies/edit?subject=${agent.id}`, "Create a policy"],
    [
      "policy-editor",
      `/policies/edit?subject=${agent.id}&tool=notes_create&field=text&type=max_length`,
      "notes_create",
    ],
    ["keys-peek", `/keys?peek=${agent.keyId}`, "Keys"],
    ["keys-create", "/keys?new=true", "Keys"],
    ["logs-peek", `/logs?peek=${refusal.execution_id}`, "Logs"],
    ["logs", "/logs", "Logs"],
  ] as const;
  for (const [name, path, title] of views) {
    await visit(page, path);
    await expect(page.locator("h1")).toHaveText(title);
    await audit(page, name);
  }

  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("option", { name: "Release bot" })).toBeVisible();
  await audit(page, "command-menu");
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Account menu" }).click();
  await audit(page, "account-menu");
});

test("the pages for people and access pass the audit", async ({ dashboard: page, gateway, rest, upstream }) => {
  test.slow();
  await addNotes(rest, upstream);
  const agent = await addAgent(gateway);
  const invited = (await rest("POST /invitations", { email: "newcomer.with.a.long.address@support.example.com" })).body;
  const groupId = await addGroup(rest, [agent.id, invited.user_id]);
  await rest(`PUT /users/${groupId}/services/notes/preset`, { preset: "reads_only" });
  const [{ policy_id }] = (await rest("GET /policies")).body.policies;
  await rest(`PUT /policies/${policy_id}/attachments/${groupId}`, { attached: true });
  await rest(`PATCH /users/${agent.id}`, { role: "admin" });
  const [{ change_id }] = (await rest("GET /changes")).body.changes;

  const views = [
    ["members-invite", "/members?invite=true", "Members"],
    ["member-invited", `/members/${invited.user_id}?list=tools`, invited.email],
    ["member-groups", `/members/${agent.id}?tab=groups`, "Release bot"],
    ["member-actions", `/members/${invited.user_id}?tab=actions`, invited.email],
    ["groups", "/groups", "Groups"],
    ["group-members", `/groups/${groupId}`, "Support"],
    ["group-history", `/groups/${groupId}?tab=history`, "Support"],
    ["management-peek", `/management-policies?peek=${policy_id}`, "Management policies"],
    ["access", "/access?tool=notes_create&show=all", "Access review"],
    ["history-peek", `/history?peek=${change_id}`, "Change history"],
    ["organization", "/settings", "Organization"],
    ["organization-denials", "/settings?tab=access&service=notes", "Organization"],
    ["account", "/account", "Your account"],
    ["join", invited.link, "Join My organization"],
  ];
  for (const [name, path, title] of views) {
    await visit(page, path);
    await expect(page.locator("h1")).toHaveText(title);
    await audit(page, name);
  }
});
