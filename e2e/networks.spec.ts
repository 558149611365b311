import { expect } from "@playwright/test";
import { runNetworkAgent } from "../test/support/network-agent";
import { audit } from "./support/audit";
import { test, visit } from "./support/fixtures";
import { button, fact } from "./support/locators";

test("an admin adds a data-plane agent, sees its health, and revokes it", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  const [dialog, card] = [page.getByRole("dialog"), page.getByRole("region", { name: "office" })];
  await visit(page, "/networks");
  await audit(page, "networks-empty");
  await button(page, "Add a data-plane agent").click();
  await dialog.getByLabel("Name").fill("Office");
  await button(dialog, "Add agent").click();
  const started = page.getByRole("dialog", { name: "Start office" });
  await expect(started.getByRole("status").filter({ hasText: "Waiting" })).toBeVisible();
  const allowed = `127.0.0.1:${upstream.port}`;
  await started.getByLabel("Hosts that it may reach").fill(` ${allowed} `);
  await started.getByLabel("Secrets that it may read").fill("env://DB_, env://API_");
  const command = started.getByRole("group", { name: "command" });
  await expect(command).toContainText(`--allow ${allowed} --references env://DB_,env://API_`);
  await audit(page, "networks-token");

  const token = /tgn_\S+/.exec(await command.innerText())?.[0];
  const agent = runNetworkAgent({ url: gateway.url, token, args: ["--allow", allowed, "--references", "env://DB_"] });
  try {
    await agent.connected;
    await expect(started).toContainText("It is connected");
    await button(started, "Done").click();
    await rest("POST /services", { name: "notes", url: upstream.url, local_only: true });
    await expect(fact(card, "Services")).toHaveText("notes");
    await expect(fact(card, "May reach")).toHaveText(allowed);
    await audit(page, "networks-online");

    await button(card, "Revoke").click();
    await button(dialog, "Revoke agent").click();
    await expect(card).toContainText("Calls to its services fail until it has a new token.");
    await expect(dialog).toHaveCount(0);
    expect(await agent.exited).not.toBe(0);
  } finally {
    await agent.kill();
  }

  await button(card, "New token").click();
  await button(dialog, "Make a token").click();
  await expect(command).toContainText("TOOLGATE_AGENT_TOKEN=tgn_");
  await expect(command).not.toContainText(token!);
});
