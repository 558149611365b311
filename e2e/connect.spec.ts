import { expect } from "@playwright/test";
import { connectMcp } from "../test/support/clients";
import { audit } from "./support/audit";
import { test, visit } from "./support/fixtures";
import { button } from "./support/locators";
import { addAgent, addNotes } from "./support/seed";

test("Connect shows each client's setup, and turns green on this person's first call", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  await (await addAgent(gateway)).call("notes_list");
  const url = `${gateway.url}/mcp`;
  const choose = (client: string) => page.getByRole("tab", { name: client, exact: true }).click();
  const cursorFile = page.getByRole("group", { name: "Cursor configuration" });
  const status = page.getByRole("status", { name: "Connection" });

  await visit(page, "/connect");
  await expect(status).toContainText("Waiting for the first call");
  await choose("ChatGPT");
  await expect(page.getByText("ChatGPT can't reach this address")).toBeVisible();
  await choose("Cursor");
  await expect(page).toHaveURL(/client=cursor/);
  expect(JSON.parse(await cursorFile.innerText())).toEqual({ mcpServers: { toolgate: { url } } });
  await expect(page.getByRole("link", { name: "Add to Cursor" })).toHaveAttribute("href", /^cursor:\/\//);
  const guide = await page.getByRole("link", { name: "The guide for agents" }).getAttribute("href");
  expect(await (await fetch(gateway.url + guide)).text()).toContain("name: toolgate");
  await audit(page, "connect");

  await button(page, "Use a key instead").click();
  await page.getByLabel("Name").fill("Work laptop");
  await button(page, "Create key").click();
  await expect(cursorFile).toContainText("Bearer");
  await expect(page.getByRole("link", { name: "Add to Cursor" })).toHaveCount(0);
  const { headers } = JSON.parse(await cursorFile.innerText()).mcpServers.toolgate;
  const { client, call } = await connectMcp(gateway.url, headers.Authorization.split(" ")[1], { revision: "2026" });
  await call("health_check");
  await expect(status).toContainText(/^ConnectedWork laptop \(test-client.*\) last called/);
  await audit(page, "connect-green");
  await client.close();
});
