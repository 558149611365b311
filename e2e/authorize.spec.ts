import { UnauthorizedError } from "@modelcontextprotocol/client";
import { expect, type Page } from "@playwright/test";
import { restClient, signIn, trpcClient } from "../test/support/clients";
import { operator } from "../test/support/gateway";
import { startLocalServer } from "../test/support/local-server";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, untilInteractive, visit } from "./support/fixtures";
import { button, fact, heading, pick, rowsOf } from "./support/locators";
import { callTool, mcpRemote, sdkClient } from "./support/oauth-clients";
import { addNotes, addPerson } from "./support/seed";

const checkbox = (page: Page, name: string) => page.getByRole("checkbox", { name });

async function signInAsOperator(page: Page) {
  await expect(heading(page)).toHaveText("Sign in to Toolgate");
  await page.getByLabel("Email").fill(operator.email);
  await page.getByLabel("Password").fill(operator.password);
  await button(page, "Sign in").click();
}

async function revoke(page: Page, name: string) {
  await button(page, `Revoke ${name}`).click();
  await button(page.getByRole("dialog"), "Revoke access").click();
  await expect(page.getByText("No connected apps")).toBeVisible();
}

test("the official client goes from the bare address through consent, a call, a refresh and a revocation", async ({
  page,
  gateway,
  rest,
  upstream,
  expectedErrors,
}) => {
  test.slow();
  await addNotes(rest, upstream);
  await addNotes(rest, upstream, { name: "diary" });
  const app = await startLocalServer((_seen, response) => response.end("Back in the app"));
  const sdk = sdkClient(`${gateway.url}/mcp`, `${app.origin}/signed-in`);
  const name = "Notes <b>desk</b>";
  async function answer(choice: string) {
    await button(page, choice).click();
    await expect(page.getByText("Back in the app")).toBeVisible();
    return new URL(page.url());
  }

  try {
    await expect(sdk.connect()).rejects.toThrow(UnauthorizedError);
    const [link] = sdk.state.signInLinks;

    await test.step("a return address that the client never registered is refused before any sign-in", async () => {
      const forged = new URL(link);
      forged.searchParams.set("redirect_uri", `${app.origin}/elsewhere`);
      await visit(page, forged.href);
      await expect(heading(page)).toHaveText("This app can't be connected");
      await expect(page.getByRole("link", { name: "Return to" })).toHaveCount(0);
      await audit(page, "authorize-refused");
      expect(app.requests).toEqual([]);
    });

    await test.step("sign in and deny", async () => {
      await visit(page, link);
      await signInAsOperator(page);
      await expect(heading(page)).toHaveText(`Connect ${name}?`);
      await expect(fact(page.locator("main"), "Returns to")).toHaveText(`127.0.0.1:${app.port}`);
      await expect(page.getByText("Any program there could have asked")).toBeVisible();
      await expect(checkbox(page, "admin")).not.toBeChecked();
      await expect(button(page, "Allow")).toBeEnabled();
      await audit(page, "authorize");
      expect((await answer("Deny")).searchParams.get("error")).toBe("access_denied");
    });

    await test.step("nothing is granted once another tab has signed someone else in", async () => {
      expectedErrors.push(refusedRequest(409));
      await signInAs(page, gateway.url, (await addPerson(gateway)).login);
      await visit(page, link);
      await signInAs(page, gateway.url);
      await button(page, "Allow").click();
      await expect(page.getByRole("main").getByText("Reload it")).toBeVisible();
    });

    await test.step("allow one service", async () => {
      const headers = (await page.goto(link))!.headers();
      expect(headers["content-security-policy"]).toContain("frame-ancestors 'none'");
      await checkbox(page, "skills:write").uncheck();
      await checkbox(page, "All services").uncheck();
      await checkbox(page, "notes").check();
      const callback = await answer("Allow");
      expect(callback.searchParams.get("state")).toBe("kept & returned");
      await sdk.finishSignIn(callback);
      expect(sdk.state.tokens.scope).toBe("integrations:read tasks:create skills:read");
    });

    const client = await sdk.connect();
    expect((await callTool(client, "notes_list")).status).toBe("success");
    expect((await callTool(client, "diary_list")).error.details.rule).toBe("key");

    await test.step("a token that no longer works is refreshed", async () => {
      const spent = sdk.state.tokens.refresh_token;
      sdk.state.tokens.access_token = "expired";
      expect((await callTool(client, "notes_list")).status).toBe("success");
      expect(sdk.state.tokens.refresh_token).not.toBe(spent);
      expect(sdk.state.signInLinks).toHaveLength(1);
    });

    await test.step("revoke", async () => {
      await visit(page, "/apps");
      await button(rowsOf(page, "Connected apps"), name).click();
      const peek = page.getByRole("region", { name: "App details" });
      await expect(fact(peek, "Services")).toHaveText("notes");
      await expect(fact(peek, "Last used")).not.toHaveText("Never");
      await audit(page, "apps");
      await page.keyboard.press("Escape");
      await revoke(page, name);
      await expect(callTool(client, "notes_list")).rejects.toThrow(UnauthorizedError);
      expect(sdk.state.signInLinks).toHaveLength(2);
    });
    expect(upstream.calls).toHaveLength(2);
    await client.close();
  } finally {
    await app.stop();
  }
});

test("mcp-remote goes from the bare address through consent, a call, a refresh and a revocation", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
  expectedErrors,
}) => {
  // Its own page has no icon, and its server may be gone before the browser asks for one.
  expectedErrors.push(/\/oauth\/callback\?\S+ Failed to load resource: .*\/favicon\.ico$/);
  await addNotes(rest, upstream);
  const remote = await mcpRemote(`${gateway.url}/mcp`);
  try {
    const connecting = remote.connect();
    connecting.catch(() => undefined);
    await expect.poll(remote.signInLinks, { timeout: 60_000 }).toHaveLength(1);
    await visit(page, remote.signInLinks()[0]!);
    await button(page, "Allow").click();
    await expect(page.getByText("Authorization successful")).toBeVisible();
    await connecting;
    expect((await callTool(remote.client, "notes_list")).status).toBe("success");

    const spent = await remote.tokens();
    await remote.expireToken();
    expect((await callTool(remote.client, "notes_list")).status).toBe("success");
    const fresh = await remote.tokens();
    expect(fresh.refresh_token).not.toBe(spent.refresh_token);
    expect(remote.signInLinks()).toHaveLength(1);

    await visit(page, "/apps");
    await revoke(page, "MCP CLI Proxy");
    expect((await restClient(gateway.url, fresh.access_token)("GET /health")).status).toBe(401);
    // It holds the call while it asks for a new sign-in.
    callTool(remote.client, "notes_list").catch(() => undefined);
    await expect.poll(() => remote.signInLinks().length).toBeGreaterThan(1);
    expect(upstream.calls).toHaveLength(2);
  } finally {
    await remote.stop();
  }
});

test("a device's code is typed in, and allowed in the organization that is picked", async ({ page, gateway }) => {
  const owner = trpcClient(gateway.url, await signIn(gateway.url));
  const { organization_id } = await owner.mutate("create_organization", { name: "Second" });
  const anyone = restClient(gateway.url, "");
  const { body: started } = await anyone("POST /auth/device/code", { client_name: "Build machine" });

  await visit(page, started.verification_uri);
  await signInAsOperator(page);
  await expect(heading(page)).toHaveText("Connect a device");
  await untilInteractive(page);
  await page.getByLabel("Code").fill("BBBB-BBBB");
  await button(page, "Continue").click();
  await expect(page.getByRole("main").getByRole("alert")).toBeVisible();
  await untilInteractive(page);
  await audit(page, "device-wrong-code");
  await page.getByLabel("Code").fill(` ${started.user_code.toLowerCase().replace("-", " ")} `);
  await button(page, "Continue").click();
  await expect(page.getByText(started.user_code, { exact: true })).toBeVisible();
  await expect(page.getByText("If someone sent you the code")).toBeVisible();

  await page.getByLabel("Organization", { exact: true }).selectOption({ label: "Second" });
  await expect(page.getByLabel("Organization", { exact: true }).locator(":checked")).toHaveText("Second");
  await page.getByText("More limits").click();
  await pick(page, "Add a tool", "hacker_news_get_item");
  await page.getByLabel("Calls per minute").fill("30");
  await audit(page, "device");
  await page.getByText("More limits").click();
  await button(page, "Allow").click();
  await expect(heading(page)).toHaveText("Access allowed");

  const { body: token } = await anyone("POST /auth/device/token", { device_code: started.device_code });
  expect((await restClient(gateway.url, token.access_token)("GET /me")).body.organization.name).toBe("Second");
  await owner.mutate("switch_organization", { organization_id });
  expect((await owner.query("list_apps")).apps).toMatchObject([
    { name: "Build machine", allowed_tools: ["hacker_news_get_item"], rate_limit_per_minute: 30 },
  ]);
});
