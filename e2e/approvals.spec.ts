import { expect } from "@playwright/test";
import { startLocalServer } from "../test/support/local-server";
import { overHundred, paymentTools } from "../test/support/payment-tools";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, fact, navigation, pick, rowsOf } from "./support/locators";
import { addAgent, addNotes } from "./support/seed";

test.use({ upstreamOptions: { tools: paymentTools } });

test("an admin approves one call and rejects another, and the upstream sees exactly one", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  test.slow();
  await addNotes(rest, upstream);
  await rest("POST /consent-rules", {
    name: "Refunds over 100",
    tool_name: "notes_refund",
    demand: "approval",
    conditions: [overHundred],
  });
  const agent = await addAgent(gateway);
  await visit(page, "/approvals");
  await audit(page, "approvals-empty");

  const [fair, odd] = [
    { charge: "ch_fair", amount: 250 },
    { charge: "ch_<b>odd\u202e", amount: 9000 },
  ];
  const asked = [await agent.call("notes_refund", fair), await agent.call("notes_refund", odd)];
  expect(asked.map(({ status }) => status)).toEqual(["approval_required", "approval_required"]);

  await visit(page, `/approvals?peek=${asked[0].error.details.approval_id}`);
  const peek = page.getByRole("region", { name: "Request details" });
  await expect(rowsOf(page, "Approvals")).toHaveCount(2);
  await expect(navigation(page).getByRole("link", { name: "Approvals" })).toContainText("2");
  await expect(peek).toContainText('"amount": 250');
  await button(peek, "Approve").click();
  await expect(fact(peek, "State")).toHaveText("Approved");
  await expect(rowsOf(page, "Approvals")).toHaveCount(1);

  await button(page, "notes_refund").click();
  await expect(peek).toContainText("ch_<b>oddU+202E");
  await audit(page, "approvals-peek");
  await peek.getByLabel("Note").fill("Far too much");
  await button(peek, "Reject").click();
  await expect(fact(peek, "State")).toHaveText("Rejected");
  expect(upstream.calls).toEqual([]);

  const ran = await agent.call("notes_refund", fair, { confirm_token: asked[0].error.details.confirm_token });
  expect(ran.status).toBe("success");
  expect((await agent.call("notes_refund", odd)).error.message).toContain("Far too much");
  expect(upstream.calls.map(({ body }) => JSON.parse(body).params.arguments)).toEqual([fair]);

  await visit(page, "/approvals?view=past");
  await expect(rowsOf(page, "Approvals")).toContainText(["Rejected", "Approved and run"]);
  await audit(page, "approvals-history");
  await visit(page, `/logs?peek=${ran.execution_id}`);
  await expect(fact(page.locator("[data-peek]"), "Approved by")).toBeVisible();
});

test("an admin writes, edits and deletes a rule, and adds a webhook", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
  expectedErrors,
}) => {
  test.slow();
  expectedErrors.push(refusedRequest(400));
  await addNotes(rest, upstream);
  const agent = await addAgent(gateway);
  const statusOf = async (amount: number) => (await agent.call("notes_refund", { amount })).status;
  await visit(page, "/consent-rules");
  await audit(page, "consent-rules-empty");

  await button(page, "Create rule").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("Large refunds");
  await pick(page, "Choose a tool", "notes_refund");
  await button(dialog, "Add a condition").click();
  await dialog.getByLabel("Argument", { exact: true }).fill("amount");
  await dialog.getByLabel("Value").fill("a lot");
  await button(dialog, "Save rule").click();
  await expect(dialog.getByText("Must be a number.")).toBeVisible();
  await audit(page, "consent-rule-editor");
  await dialog.getByLabel("Value").fill(" 100 ");
  await button(dialog, "Save rule").click();
  const peek = page.locator("[data-peek]");
  await expect(fact(peek, "When")).toHaveText("amount is greater than 100 or is left out");
  await audit(page, "consent-rule-peek");
  expect([await statusOf(100), await statusOf(101)]).toEqual(["confirmation_required", "approval_required"]);

  await button(peek, "Edit rule").click();
  await dialog.getByLabel("Value").fill("50");
  await button(dialog, "Save rule").click();
  await expect(fact(peek, "When")).toContainText("greater than 50");
  await button(peek, "Delete rule").click();
  await button(dialog, "Delete rule").click();
  await expect(page.getByText("No consent rules")).toBeVisible();

  const receiver = await startLocalServer((_seen, response) => response.writeHead(404).end());
  await page.getByRole("tab", { name: "Webhooks" }).click();
  await button(page, "Add webhook").click();
  await dialog.getByLabel("Name").fill("Ledger");
  await dialog.getByLabel("Address").fill(receiver.origin);
  await dialog.getByLabel("Signed JSON").check();
  await dialog.getByLabel("It is on a private network").check();
  await audit(page, "webhook-form");
  await button(dialog, "Add webhook").click();
  await expect(dialog).toContainText("whsec_");
  await button(dialog, "Done").click();
  await button(page, "Ledger").click();
  await button(peek, "Send a test").click();
  await expect(peek).toContainText("answered HTTP 404");
  await audit(page, "webhook-peek");
  await receiver.stop();
});
