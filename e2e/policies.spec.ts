import { expect } from "@playwright/test";
import { mailTools } from "../test/support/mail-tools";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, navigation, rowsOf } from "./support/locators";
import { addAgent, addNotes } from "./support/seed";

test.use({ upstreamOptions: { tools: mailTools } });

test("an admin replays and sets a domain rule and a copy to audit, and the agent's calls obey", async ({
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
  const send = async (args: object) => {
    const asked = await agent.call("notes_send", args);
    const { confirm_token } = asked.error.details;
    return confirm_token ? agent.call("notes_send", args, { confirm_token }) : asked;
  };
  await send({ to: "team@example.com" });
  await send({ to: "press@other.test" });

  await visit(page, "/");
  await navigation(page).getByRole("link", { name: "Parameter policies" }).click();
  await page.getByRole("link", { name: "Create policy" }).click();
  await page.getByRole("button", { name: "Release bot" }).click();
  await page.getByRole("searchbox").fill("notes send");
  await page.getByRole("button", { name: "notes_send" }).click();
  await page.getByLabel("Field", { exact: true }).selectOption("to");
  await expect(page.getByRole("button", { name: "Within a range" })).toHaveCount(0);
  await audit(page, "policy-rules");
  await page.getByRole("button", { name: "Only these domains" }).click();
  const domains = page.getByRole("textbox", { name: "Domains" });
  await domains.fill("team@example.com");
  await expect(page.getByText("Must be a domain such as")).toBeVisible();
  await audit(page, "policy-invalid");

  await domains.fill("@Example.com");
  await page.getByRole("checkbox", { name: "original.to of notes_forward" }).uncheck();
  await expect(page.getByRole("group", { name: "Schema" })).toContainText("addresses or URLs at example.com");
  await page.getByRole("textbox", { name: "Arguments" }).fill('{"to":"team@example.com","cc":"x@other.test"}');
  await expect(page.getByRole("alert").filter({ hasText: "Refused" })).toContainText("other.test");
  await button(page, "Replay the last 30 days").click();
  const replay = page.getByRole("region", { name: "Replay" });
  await expect(replay).toContainText("Of 2 calls in the last 30 days, this would have blocked 1.");
  await replay.getByText("Arguments", { exact: true }).click();
  await expect(replay.getByRole("group", { name: "Arguments as sent" })).toContainText("press@other.test");
  await audit(page, "policy-replay");
  await button(page, "Save 4 policies").click();
  const saved = page.getByRole("list", { name: "Saved policies" }).getByRole("listitem");
  await expect(saved).toHaveCount(3);
  expect((await send({ to: "team@example.com" })).result).toEqual({ to: "team@example.com" });

  await page.getByLabel("Field", { exact: true }).selectOption("cc");
  await page.getByRole("button", { name: "Always add" }).click();
  await page.getByRole("textbox", { name: "What to add" }).fill("audit@example.com");
  await page.getByRole("textbox", { name: "Arguments" }).fill('{"to":"team@example.com"}');
  await expect(page.getByRole("group", { name: "Final arguments" })).toContainText("audit@example.com");
  await button(page, "Save policy").click();
  await expect(saved).toHaveCount(4);
  await audit(page, "policy-saved");

  expect((await send({ to: "team@example.com" })).result).toEqual({ to: "team@example.com", cc: "audit@example.com" });
  const callCount = upstream.calls.length;
  expect((await send({ to: "team@example.com", bcc: ["press@other.test"] })).error.code).toBe("POLICY_VIOLATION");
  expect(upstream.calls).toHaveLength(callCount);

  await button(page, "Remove bcc: Only at example.com").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(saved).toHaveCount(3);
  await visit(page, `/policies?subject=${agent.id}`);
  await expect(page.getByText("Those that are set for Release bot.")).toBeVisible();
  await expect(rowsOf(page, "Parameter policies")).toHaveCount(4);
  await visit(page, "/history?type=parameter_policy");
  await expect(rowsOf(page, "Changes").first()).toContainText("bcc of notes_send for Release bot: Only at example.com");
});

test("a draft never overwrites what another admin saved meanwhile", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(409));
  await addNotes(rest, upstream);
  const { id } = await addAgent(gateway);
  await visit(page, `/policies/edit?subject=${id}&tool=notes_send&field=priority&type=range`);
  await page.getByLabel("Highest").fill("9");
  await rest(`PUT /users/${id}/tools/notes_send/policies`, {
    field_name: "priority",
    policy_type: "range",
    policy_value: { max: 3 },
  });
  await button(page, "Save policy").click();
  await button(page, "Start from their version").click();
  await expect(page.getByLabel("Highest")).toHaveValue("3");
});
