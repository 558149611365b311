import { expect } from "@playwright/test";
import { heldTools } from "../test/support/held-tools";
import { noteTools } from "../test/support/mcp-upstream";
import { audit } from "./support/audit";
import { signInAs, test, visit } from "./support/fixtures";
import { button, navigation, rowsOf } from "./support/locators";
import { addAgent, addNotes, addPerson } from "./support/seed";

const held = heldTools();
test.use({ upstreamOptions: { tools: [...noteTools, ...held.tools] } });

test("one click stops all writes, and one an agent in mid-call", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await visit(page, "/emergency-stop");
  await audit(page, "stop-empty");
  await addNotes(rest, upstream, { auth: { type: "bearer", token: "some-long-token" } });
  const agent = await addAgent(gateway);
  await addAgent(gateway, "Support bot");
  const create = (options = {}) => agent.call("notes_create", { text: "a" }, options);
  const { confirm_token } = (await create()).error.details;

  await visit(page, "/emergency-stop");
  await page.getByLabel("Reason").fill("Refunds are looping");
  await button(page, "Pause all writes").dblclick();
  const banner = page.getByRole("status", { name: "Writes are paused" });
  await expect(banner).toContainText("Refunds are looping");
  expect((await create({ confirm_token })).error.code).toBe("PAUSED");

  const flying = agent.call("notes_held_read");
  await held.next();
  await page.getByLabel("Search agents").fill("release");
  await expect(rowsOf(page, "Agents")).toHaveCount(1);
  await button(page, "Pause Release bot").click();
  expect((await flying).error).toMatchObject({ code: "PAUSED", details: { paused: "agent" } });
  await page.getByLabel("Search agents").clear();
  await page.getByRole("radio", { name: "Connections" }).click();
  await button(page, "Pause notes").click();
  await expect(rowsOf(page, "Paused now")).toHaveCount(2);
  await audit(page, "stop-paused");
  await button(rowsOf(page, "Paused now"), "Resume notes").click();
  await expect(rowsOf(page, "Paused now")).toHaveCount(1);

  await visit(page, `/members/${agent.id}`);
  await expect(page.getByText("This agent is paused")).toBeVisible();
  await audit(page, "stop-agent");
  await button(page, "Resume agent").click();
  await expect(button(page, "Pause agent")).toBeVisible();
  await banner.getByRole("link", { name: "Review" }).click();
  await button(page, "Resume all writes").click();
  await expect(banner).toHaveCount(0);

  expect((await create({ confirm_token })).status).toBe("confirmation_required");
  expect((await agent.call("notes_list")).status).toBe("success");
  await navigation(page).getByRole("link", { name: "Change history" }).click();
  await expect(page.getByText("Paused all writes: Refunds are looping")).toBeVisible();
});

test("a member pauses their own key, but can't lift an admin's pause", async ({ page, gateway, rest }) => {
  const { id, login } = await addPerson(gateway);
  await signInAs(page, gateway.url, login);
  await visit(page, "/keys?new=true");
  await page.getByRole("dialog").getByLabel("Name").fill("Laptop");
  await button(page.getByRole("dialog"), "Create key").click();
  await button(page, "Done").click();
  await button(rowsOf(page, "Keys"), "Laptop").click();
  await button(page, "Pause key").click();
  await expect(rowsOf(page, "Keys")).toContainText("Paused");
  await audit(page, "stop-key");
  await button(page, "Resume key").click();
  await expect(rowsOf(page, "Keys")).toContainText("Active");

  const [{ key_id }] = (await rest(`GET /keys?user_id=${id}`)).body.keys;
  await rest(`POST /keys/${key_id}/pause`);
  await visit(page, "/emergency-stop");
  await expect(button(page, "Resume Laptop")).toBeDisabled();
  await expect(button(page, "Pause all writes")).toHaveCount(0);
});
