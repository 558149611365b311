import { expect, type Locator, type Page } from "@playwright/test";
import { noteTools, textResult } from "../test/support/mcp-upstream";
import { startModelUpstream } from "../test/support/model-upstream";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, visit } from "./support/fixtures";
import { button, fact, heading, navigation, pick, rowsOf, searchOptions } from "./support/locators";
import { addNotes, addPerson } from "./support/seed";

const tools = [
  ...noteTools,
  {
    name: "find",
    description: "Find an order by its customer.",
    readOnly: true,
    inputSchema: { type: "object", properties: { customer: { type: "string" } }, required: ["customer"] },
    run: () => textResult('{"orders":[{"id":9007199254740993,"code":"ord_7Qx41"}]}'),
  },
  {
    name: "refund",
    description: "Refund an order.",
    inputSchema: {
      type: "object",
      properties: { order: { type: "integer" }, amount: { type: "number" }, reason: { type: "string" } },
      required: ["order", "amount"],
    },
  },
  { name: "lose", description: "Never answers.", run: (_args, _request, response) => void response.destroy() },
] satisfies typeof noteTools;

test.use({ upstreamOptions: { tools }, timezoneId: "Europe/Berlin" });

const step = (page: Page, number: number) => page.getByRole("listitem", { name: `Step ${number}`, exact: true });
const field = (scope: Page | Locator, label: string) => scope.getByLabel(label, { exact: true });
const runStatus = (page: Page) => page.getByRole("status", { name: "Run's status" });
const tab = (page: Page, name: string) => page.getByRole("tab", { name });

async function pickValue(scope: Locator, argument: string, typed: string, option = typed): Promise<void> {
  const picker = button(scope, `Pick a value for ${argument}`);
  await picker.click();
  const search = await searchOptions(scope, typed);
  await search.getByText(option, { exact: true }).click();
  await expect(picker).toBeFocused();
}

test("a three-step workflow is built, run, approved in the inbox and seen to finish", async ({
  dashboard: page,
  rest,
  upstream,
  expectedErrors,
}) => {
  test.slow();
  expectedErrors.push(refusedRequest(400));
  await addNotes(rest, upstream);
  const rule = { name: "Refunds", tool_name: "notes_refund", demand: "approval", allow_self_approval: true };
  await rest("POST /consent-rules", rule);
  await visit(page, "/workflows");
  await audit(page, "workflows-empty");

  await page.getByRole("link", { name: "Build the first one" }).click();
  await field(page, "Workflow name").fill("Refund an order");
  await button(page, "Add an input").click();
  await page.keyboard.type("customer");
  await pick(page, "Add a step", "notes_find");
  await expect(step(page, 1).getByRole("button", { expanded: true })).toBeFocused();
  await pickValue(step(page, 1), "customer", "inputs.customer");
  await button(step(page, 1), "Try").click();
  const dialog = page.getByRole("dialog");
  await field(dialog, "customer").fill("a sample");
  await button(dialog, "Run the step").click();
  await expect(step(page, 1).getByRole("group", { name: "result of step 1" })).toContainText("9007199254740993");

  await pick(page, "Add a step", "notes_refund");
  await pickValue(step(page, 2), "order", "id", "steps.1.result.orders[0].id");
  await pick(page, "Add a step", "notes_echo");
  await pickValue(step(page, 3), "message", "orders[0].code", "steps.1.result.orders[0].code");
  await button(step(page, 3), "Move up").click();
  await field(step(page, 3), "reason").fill("About ");
  await pickValue(step(page, 3), "reason", "message", "steps.2.result.message");

  await button(step(page, 1), "Move down").click();
  await expect(field(step(page, 3), "reason")).toHaveValue("About {{steps.1.result.message}}");
  await expect(field(step(page, 1), "message")).toHaveAccessibleDescription(/Step 2 doesn't run before/);
  await button(step(page, 2), "Move up").click();
  await button(step(page, 2), "Remove step").click();
  await expect(field(step(page, 2), "reason")).toHaveAccessibleDescription(/step that was removed/);
  await page.keyboard.press("Enter");
  await expect(field(step(page, 3), "reason")).toHaveValue("About {{steps.2.result.message}}");

  await button(page, "Save workflow").click();
  await expect(field(step(page, 3), "amount")).toHaveAccessibleDescription(/required/);
  await audit(page, "workflow-builder");
  await field(step(page, 3), "amount").fill("12.10");
  await navigation(page).getByRole("link", { name: "Logs" }).click();
  await button(page.getByRole("dialog", { name: "Leave without saving?" }), "Cancel").click();
  await page.keyboard.press("ControlOrMeta+s");
  await expect(heading(page)).toHaveText("Refund an order");
  await audit(page, "workflow");

  await button(page, "Run").click();
  await field(dialog, "customer").fill("customer-1@example.com");
  await page.keyboard.press("Enter");
  await expect(step(page, 3)).toContainText("Waiting for approval");
  await audit(page, "workflow-run-waiting");
  const writes = () => upstream.calls.map(({ body }) => body).filter((body) => body.includes('"name":"refund"'));
  expect(writes()).toEqual([]);

  await navigation(page).getByRole("link", { name: "Approvals" }).click();
  await page.getByRole("button", { name: "notes_refund Refund an order, step 3" }).click();
  const peek = page.getByRole("region", { name: "Request details" });
  await expect(peek).toContainText('"order": 9007199254740993');
  await button(peek, "Approve").click();
  await expect(fact(peek, "State")).toContainText("Approved");
  await fact(peek, "Workflow").getByRole("link").click();
  await expect(runStatus(page)).toHaveText("Success");
  expect(writes()).toEqual([
    expect.stringContaining('{"order":9007199254740993,"amount":12.10,"reason":"About ord_7Qx41"}'),
  ]);
  await audit(page, "workflow-run");

  await step(page, 3).getByRole("link", { name: "View in the log" }).click();
  await page.getByRole("region", { name: "Call details" }).getByRole("link", { name: "Open its run" }).click();
  await expect(runStatus(page)).toHaveText("Success");
});

test("log rows become a workflow, which is scheduled, shared, edited by two and accepted", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  test.slow();
  await addNotes(rest, upstream);
  const admin = await addPerson(gateway, "admin");
  await rest("POST /tools/call/notes_find", { arguments: { customer: "customer-1@example.com" } });
  await rest("POST /tools/call/notes_create", { arguments: { text: "ord_7Qx41" } });
  await visit(page, "/logs?kind=tools");
  await expect(rowsOf(page, "Calls")).toHaveCount(2);
  await page.getByLabel("Select this page").check();
  await audit(page, "logs-selected");
  await page.getByRole("link", { name: "Make a workflow" }).click();
  await expect(field(step(page, 2), "text")).toHaveValue("{{steps.1.result.orders[0].code}}");
  await field(page, "Workflow name").fill("Note the order");
  await button(page, "Save workflow").click();
  await expect(heading(page)).toHaveText("Note the order");
  const path = new URL(page.url()).pathname;

  await tab(page, "Schedule").click();
  await button(page, "Set a schedule").click();
  const dialog = page.getByRole("dialog");
  // Half a year off, so that it never fires during the test.
  await field(dialog, "Cron expression").fill(`30 6 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *`);
  await field(dialog, "Time zone").fill("Asia/Tokyo");
  const nextRuns = page.getByRole("list", { name: "Next runs" }).getByRole("listitem");
  await expect(dialog.getByRole("status").first()).toContainText("Asia/Tokyo");
  await expect(nextRuns).toHaveText(Array(5).fill(/ 1, \d{4} at 06:30/));
  await expect(dialog).toContainText("Step 2, notes_create, waits up to 24 hours for your confirmation.");
  await audit(page, "workflow-schedule-dialog");
  await button(dialog, "Save and turn on").click();
  await button(page, "Consent in advance").click();
  await button(dialog, "Consent").click();
  await expect(page.getByText("No step waits for a person.")).toBeVisible();

  await tab(page, "Sharing").click();
  await expect(page.getByRole("list", { name: "Who can run each step" })).toContainText("notes_create");
  await page.getByLabel("Everyone in My organization").check();
  await button(page, "Save sharing").click();
  await expect(
    page.getByText("Organization", { exact: true }).and(page.getByRole("main").locator("span")),
  ).toBeVisible();
  await audit(page, "workflow-sharing");

  await signInAs(page, gateway.url, admin.login);
  await visit(page, `${path}/edit`);
  await field(step(page, 1), "customer").fill("customer-2@example.com");
  await rest(`PATCH ${path}`, { description: "Keeps a note of the latest order." });
  await button(page, "Save workflow").click();
  await expect(page.getByRole("group", { name: "Their change" })).toContainText("Keeps a note");
  await audit(page, "workflow-conflict");
  await button(page, "Merge into my draft").click();
  await expect(field(page, "What it does")).toHaveValue("Keeps a note of the latest order.");
  await button(page, "Save workflow").click();
  await expect(heading(page)).toHaveText("Note the order");

  await signInAs(page, gateway.url);
  await visit(page, `${path}?tab=schedule`);
  await audit(page, "workflow-schedule");
  await button(page, "Review and resume").click();
  await expect(dialog).toContainText("customer-2@example.com");
  await button(dialog, "Accept and resume").click();
  await expect(button(page, "Consent in advance")).toBeVisible();

  await visit(page, "/workflows");
  await expect(rowsOf(page, "Workflows")).toContainText([/Note the order.*2 steps.*Organization.*Next in/]);
  await audit(page, "workflows");
  await page.getByRole("link", { name: "Note the order" }).click();
  await tab(page, "Schedule").click();
  await button(page, "Turn off").click();
  await expect(page.getByText("None, while it is off.")).toBeVisible();
  await button(page, "Delete workflow").click();
  await button(dialog, "Delete workflow").click();
  await expect(page.getByText("No workflows yet")).toBeVisible();
});

test("a run is cancelled, declined, confirmed in the inbox, ends unknown, or is led by a model", async ({
  dashboard: page,
  rest,
  upstream,
}) => {
  test.slow();
  await addNotes(rest, upstream);
  const steps = [{ tool_name: "notes_lose" }, { tool_name: "notes_list" }];
  const { workflow_id } = (await rest("POST /workflows", { name: "Risky", steps })).body;
  const dialog = page.getByRole("dialog");
  async function start() {
    await visit(page, `/workflows/${workflow_id}`);
    await button(page, "Run").click();
    await button(dialog, "Start the run").click();
    await expect(step(page, 1)).toContainText("Waiting for your confirmation");
  }

  await start();
  await button(page, "Cancel run").click();
  await expect(button(dialog, "Keep it running")).toBeVisible();
  await button(dialog, "Cancel the run").click();
  await expect(runStatus(page)).toHaveText("Cancelled");

  await start();
  // The second half of a double click, which was meant for an earlier step.
  await button(page, "Confirm and run").dispatchEvent("click", { detail: 2 });
  await button(page, "Decline").click();
  await expect(step(page, 1)).toContainText("Its confirmation was declined");
  expect(upstream.calls).toEqual([]);

  await start();
  await visit(page, "/approvals");
  await expect(navigation(page).getByRole("link", { name: "Approvals" })).toContainText("1");
  await page.getByRole("button", { name: "notes_lose Risky, step 1" }).click();
  const peek = page.getByRole("region", { name: "Request details" });
  await expect(button(peek, "Confirm and run")).toBeVisible();
  await audit(page, "approvals-confirmation");
  await button(peek, "Confirm and run").click();
  await expect(fact(peek, "Run")).toHaveText("Failed");
  await peek.getByRole("link", { name: "Risky" }).click();
  await expect(step(page, 1)).toContainText("Nobody knows whether this write was made");
  await expect(step(page, 2)).toContainText("Not run");
  expect(upstream.calls).toHaveLength(1);
  await audit(page, "workflow-run-unknown");

  await visit(page, "/workflows?tab=runs");
  await expect(rowsOf(page, "Runs")).toContainText(["Failed", "Failed", "Cancelled"]);
  await audit(page, "workflow-runs");

  await visit(page, `/workflows/${workflow_id}/edit`);
  await page.getByRole("radio", { name: "A model decides" }).click();
  await expect(page.getByText("Saving in this mode drops the 2 fixed steps.")).toBeVisible();
  await field(page, "What the model should do").fill("List the notes, and say which is oldest.");
  await pick(page, "Allow a tool", "notes_list");
  await expect(page.getByText("No model is set")).toBeVisible();
  await audit(page, "workflow-instructions");
  await page.getByLabel("Edit the workflow as").getByRole("radio", { name: "JSON" }).click();
  await expect(field(page, "The workflow as JSON")).toContainText('"execution_mode": "instructions"');
  await button(page, "Save workflow").click();
  await expect(heading(page)).toHaveText("Risky");

  const model = await startModelUpstream();
  model.script("OK", { calls: [["notes_list", {}]] }, "The oldest is <b>Buy milk</b>.");
  expect((await rest("PUT /ai/model", model.settings)).status).toBe(200);
  await button(page, "Run").click();
  await button(dialog, "Start the run").click();
  await expect(page.getByText("The oldest is <b>Buy milk</b>.")).toBeVisible();
  await expect(step(page, 1)).toContainText(/notes_list.*Success/);
  await audit(page, "workflow-run-output");
  await model.stop();
});
