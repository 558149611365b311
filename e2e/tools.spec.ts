import { expect } from "@playwright/test";
import { signIn, trpcClient } from "../test/support/clients";
import { noteTools, type FakeTool } from "../test/support/mcp-upstream";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, visit } from "./support/fixtures";
import { button, fact, heading, rowsOf } from "./support/locators";
import { addNotes, addPerson } from "./support/seed";

const onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const draw: FakeTool = {
  name: "draw",
  description: "Draw a note.",
  inputSchema: {
    type: "object",
    properties: { id: { type: "integer", minimum: 1 }, bold: { type: "boolean" }, tags: { type: "array" } },
    required: ["id"],
  },
  outputSchema: { type: "object", properties: { width: { type: "integer", description: "In pixels." } } },
  _meta: { fastmcp: { tags: ["art"], version: "2.1" } },
  run: () => ({ content: [{ type: "image", mimeType: "image/png", data: onePixel }] }),
};

test.use({ upstreamOptions: { tools: [...noteTools, draw] } });

test("a member runs a tool from its form, through refusal and confirmation, and finds it in the log", async ({
  page,
  gateway,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(400), refusedRequest(428));
  await addNotes(rest, upstream, { default_access: "everyone" });
  await signInAs(page, gateway.url, (await addPerson(gateway)).login);
  await visit(page, "/services/notes");
  await page.getByRole("link", { name: "notes_draw" }).click();
  await expect(page.getByRole("tab")).toHaveText(["Run", "Schema", "Usage", "Feedback"]);

  const id = page.getByLabel("id", { exact: true });
  await id.fill("0");
  await id.press("Enter");
  await expect(id).toHaveAccessibleDescription(/1/);
  await expect(page.getByRole("link", { name: "View in the log" })).toBeVisible();
  await id.fill("9007199254740993");
  await page.getByLabel("bold").selectOption("false");
  await page.getByRole("radio", { name: "JSON" }).click();
  const json = page.getByLabel("Arguments as JSON");
  await json.fill((await json.inputValue()).replace("{", '{ "scale": 1.10,'));
  await page.getByRole("radio", { name: "Form" }).click();
  await expect(json).toHaveAccessibleDescription(/can't hold this scale/);

  await button(page, "Run").click();
  await expect(page.getByRole("dialog")).toContainText("9007199254740993");
  expect(upstream.calls).toEqual([]);
  await button(page, "Confirm and run").click();
  await expect(page.getByRole("img", { name: "Attachment 1" })).toHaveJSProperty("naturalWidth", 1);
  expect(upstream.calls[0]?.body).toContain('{"scale":1.10,"id":9007199254740993,"bold":false}');
  await audit(page, "tool-result");
  await page.getByRole("link", { name: "View in the log" }).click();
  await expect(page.getByRole("region", { name: "Call details" })).toContainText("Success");
});

test("a tool's page has what its upstream declares, and its service takes a description", async ({
  dashboard: page,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  await visit(page, "/tools/notes_draw?tab=schema");
  await expect(fact(page.getByRole("main"), "Tags")).toHaveText("art");
  await expect(fact(page.getByRole("main"), "Version")).toHaveText("2.1");
  await expect(page.getByRole("region", { name: "Output schema" })).toContainText("In pixels.");
  await audit(page, "tool-schema");

  await visit(page, "/services/notes?tab=settings");
  await button(page, "Edit description").click();
  await page.getByRole("dialog").getByLabel("Description").fill("The team's notes.");
  await button(page, "Save").click();
  await expect(page.getByRole("main")).toContainText("The team's notes.");
});

test("an admin rewords, deprecates and disables a tool, and overwrites nobody", async ({
  dashboard: page,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(409));
  await addNotes(rest, upstream);
  await visit(page, "/tools/notes_list?tab=settings");
  await rest("PATCH /tools/notes_list/settings", { tips: "Newest first." });
  await button(page, "Save settings").click();
  await button(page, "Start from their version").click();
  await page.getByLabel("Description").fill("List every note.");
  await page.getByLabel("Timeout").fill("2.5");
  await page.getByLabel("Deprecated").check();
  await page.getByLabel("Sunset date").fill("2999-01-31");
  await button(page, "Save settings").click();
  await expect(fact(page.getByRole("main"), "Timeout")).toHaveText("2.5 s");
  expect((await rest("GET /tools/notes_list/description")).body).toMatchObject({
    description: "List every note.",
    tips: "Newest first.",
    sunset_date: expect.stringMatching(/^2999-01-31T00:00/),
  });

  // The refresh that follows still asks for the tool as a caller.
  expectedErrors.push(refusedRequest(403));
  await button(page, "Disable tool").click();
  await button(page.getByRole("dialog"), "Disable tool").click();
  await expect(button(page, "Enable tool")).toBeVisible();
  await rest("PATCH /tools/notes_echo/settings", { deprecated: true });
  await page.getByRole("link", { name: "notes", exact: true }).click();
  await expect(heading(page)).toHaveText("notes");
  await expect(rowsOf(page, "Tools").filter({ hasText: "notes_list" })).toContainText("Disabled");
  await expect(rowsOf(page, "Tools").filter({ hasText: "notes_echo" })).toContainText("Deprecated");
  // Search ranks only what can be called, and still shows a disabled tool by its name.
  await visit(page, "/services/notes?q=notes");
  await expect(rowsOf(page, "Tools").first()).toContainText(/notes_list.*Disabled/);
});

test("the runner says when a call is paused, and runs one that waited once it is approved", async ({
  page,
  gateway,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(423), refusedRequest(428));
  await addNotes(rest, upstream, { default_access: "everyone" });
  await rest("POST /consent-rules", { name: "Drawings", tool_name: "notes_draw", demand: "approval" });
  await signInAs(page, gateway.url, (await addPerson(gateway)).login);
  await visit(page, "/tools/notes_draw");
  const id = page.getByLabel("id", { exact: true });
  await id.fill("7");

  await rest("POST /writes/pause", { reason: "An incident" });
  await button(page, "Run").click();
  await expect(page.getByRole("tabpanel").getByRole("status").filter({ hasText: "An incident" })).toContainText(
    "Paused",
  );
  await rest("POST /writes/resume", {});
  await button(page, "Run").click();
  await expect(page.getByText("Waiting for approval")).toBeVisible();
  await expect(page.getByText("Rules: Drawings.")).toBeVisible();
  await audit(page, "tool-approval");
  expect(upstream.calls).toEqual([]);

  const approver = trpcClient(gateway.url, await signIn(gateway.url));
  const [{ approval_id }] = (await approver.query("list_approvals")).approvals;
  expect((await approver.mutate("decide_approval", { approval_id, decision: "approve" })).error).toBeUndefined();
  await id.fill("8");
  await button(page, "Run if approved").click();
  await expect(page.getByRole("img", { name: "Attachment 1" })).toBeVisible();
  expect(upstream.calls.map(({ body }) => JSON.parse(body).params.arguments)).toEqual([{ id: 7 }]);
});
