import { expect, type Page } from "@playwright/test";
import { restClient } from "../test/support/clients";
import { startLocalServer, type LocalServer } from "../test/support/local-server";
import { startOauthServer, startProtectedMcp } from "../test/support/oauth-server";
import { audit } from "./support/audit";
import { test as base, refusedRequest, signInAs, untilInteractive, visit } from "./support/fixtures";
import { button, heading, pick, rowsOf } from "./support/locators";
import { addNotes, addPerson } from "./support/seed";

const test = base.extend<{ oauth: Awaited<ReturnType<typeof startOauthServer>> }>({
  async oauth({ gateway }, use) {
    const oauth = await startOauthServer(gateway.url);
    await use(oauth);
    await oauth.stop();
  },
});

const connection = (page: Page, name: string, list = "Your connections") =>
  page.getByRole("list", { name: list }).getByRole("listitem", { name, exact: true });

/** On the provider's own page. */
async function signInAtProvider(page: Page, name: string) {
  await page.getByLabel("Account", { exact: true }).fill(name);
  await button(page, "Continue").click();
  await expect(page).toHaveURL(/\/connections\?.*connected=/);
  await untilInteractive(page);
}

async function choose(page: Page, row: ReturnType<typeof connection>, item: string) {
  await row.getByRole("button", { name: "More for" }).click();
  await page.getByRole("menuitem", { name: item }).click();
}

/** Looks at what the server sends, and at what the browser makes of it. */
async function expectNoSecrets(page: Page, paths: string[], secrets: string[]) {
  for (const path of paths) {
    const sent = await (await page.goto(path))!.text();
    await untilInteractive(page);
    await expect(heading(page)).not.toHaveText("Page not found");
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    const html = sent + (await page.content());
    expect(
      secrets.filter((secret) => html.includes(secret)),
      path,
    ).toEqual([]);
  }
}

const moveGithubTo = (rest: ReturnType<typeof restClient>, { origin }: LocalServer) =>
  rest("PUT /services/github/source", { url: origin, allow_private_network: true });

test("a member connects two accounts through OAuth, and each id reaches the upstream with its own token", async ({
  dashboard: page,
  gateway,
  rest,
  oauth,
  expectedErrors,
}) => {
  test.slow();
  expectedErrors.push(refusedRequest(400));
  const github = await startLocalServer(async ({ headers }, response) => {
    const login = await oauth.accountOf(headers.authorization);
    response.writeHead(login ? 200 : 401, { "content-type": "application/json" }).end(JSON.stringify({ login }));
  });
  await moveGithubTo(rest, github);
  const dialog = page.getByRole("dialog");

  await visit(page, "/connections");
  await audit(page, "connections-gallery");
  await page.getByRole("searchbox").fill("github");
  await page.getByRole("link", { name: "Connect GitHub" }).click();
  await expect(page.getByText("Signing in isn't set up yet")).toBeVisible();
  await audit(page, "connections-needs-app");
  await button(page, "Set up OAuth app").click();
  await expect(dialog.getByRole("group", { name: "redirect address", exact: true })).toHaveText(
    `${gateway.url}/api/connections/callback`,
  );
  await expect(dialog.getByLabel("Scopes")).toHaveValue("repo");
  await audit(page, "connections-oauth-app");
  await dialog.getByLabel("Scopes").fill(oauth.app.scopes.join("\n"));
  await dialog.getByLabel("Client ID").fill(oauth.app.client_id);
  await dialog.getByLabel("Client secret").fill(oauth.app.client_secret);
  await dialog.getByText("The provider's addresses").click();
  await dialog.getByLabel("Authorization address").fill(oauth.app.authorize_url);
  await dialog.getByLabel("Token address").fill(oauth.app.token_url);
  await dialog.getByLabel("Revocation address").fill(oauth.app.revoke_url);
  await dialog.getByLabel("private network").check();
  await dialog.getByLabel("The secret is sent").selectOption("With HTTP Basic");
  await button(dialog, "Save app").click();
  await expect(button(page, "Edit OAuth app")).toBeVisible();

  await signInAs(page, gateway.url, (await addPerson(gateway)).login);
  await visit(page, "/connections?service=github");
  await expect(page.getByText("For the organization")).toBeHidden();
  await page.getByLabel("Name").fill("Work");
  await button(page, "Continue to sign in").click();
  await signInAtProvider(page, "work");
  await button(page, "Add another connection").click();
  await dialog.getByLabel("Name").fill("Home");
  await button(dialog, "Continue to sign in").click();
  await signInAtProvider(page, "home");
  await expect(page.getByText(/Home .* is ready from the next call/)).toBeVisible();
  await button(connection(page, "Work"), "Test").click();
  await expect(connection(page, "Work")).toContainText(/Verified.*just now.*A test read succeeded/);
  await audit(page, "connections-accounts");

  const keyRequest = {
    data: JSON.stringify(JSON.stringify({ name: "Client" })),
    headers: { "content-type": "application/json", origin: gateway.url },
  };
  const made = await (await page.request.post("/api/trpc/create_key", keyRequest)).json();
  const client = restClient(gateway.url, JSON.parse(made.result.data).api_key);
  const call = async (connection_id?: string) =>
    (await client("POST /tools/call/github_get_current_user", { arguments: {}, connection_id })).body;
  github.requests.length = 0;
  expect((await call()).error.code).toBe("CONNECTION_SELECTION_REQUIRED");
  expect(github.requests).toEqual([]);
  const idOf = (name: string) => connection(page, name).locator("code").first().innerText();
  expect((await call(await idOf("Work"))).result.login).toMatch(/^work/);
  expect((await call(await idOf("Home"))).result.login).toMatch(/^home/);
  const [workHeader, homeHeader] = github.requests.map(({ headers }) => headers.authorization!);
  expect(workHeader).not.toBe(homeHeader);

  await visit(page, "/tools/github_get_current_user");
  await button(page, "Run").click();
  await expect(page.getByText("You have several for this service")).toBeVisible();
  await page.getByLabel("Connection", { exact: true }).selectOption({ index: 2 });
  await button(page, "Run").click();
  await expect(page.getByRole("group", { name: "result" })).toContainText("home");
  await audit(page, "tool-account");

  const secrets = [
    oauth.app.client_secret,
    ...[workHeader, homeHeader].map((header) => header.slice("Bearer ".length)),
  ];
  await expectNoSecrets(
    page,
    ["/connections", "/tools/github_get_current_user", "/connections?service=github"],
    secrets,
  );

  await choose(page, connection(page, "Home"), "Rename");
  await dialog.getByLabel("Name").fill("Old");
  await button(dialog, "Save").click();
  await choose(page, connection(page, "Old"), "Remove");
  await button(dialog, "Remove connection").click();
  await expect(connection(page, "Old")).toBeHidden();
  // The local server takes no revocation in GitHub's style, and the page must not say that it did.
  await expect(page.locator("[data-sonner-toast][data-type=warning]")).toContainText(/revoke/);
  expect((await call()).result.login).toMatch(/^work/);

  await signInAs(page, gateway.url);
  await expectNoSecrets(
    page,
    ["/history", "/logs", "/connections?service=github", "/connections?tab=everyone"],
    secrets,
  );
  await expect(connection(page, "Work", "Everyone's connections")).toContainText("For Test member");
  await audit(page, "connections-everyone");
  await github.stop();
});

test("a server that awaits authorization gets its tools with the first sign-in, and a refused one says why", async ({
  dashboard: page,
  rest,
  oauth,
}) => {
  const server = await startProtectedMcp(oauth);
  await rest("POST /services", { name: "vault", kind: "mcp", url: server.url, allow_private_network: true });
  await visit(page, "/services?kind=added");
  await expect(rowsOf(page, "Services")).toContainText("Awaiting authorization");
  await visit(page, "/services/vault");
  await audit(page, "service-awaiting");
  await page.getByRole("link", { name: "Connect vault" }).click();

  await button(page, "Continue to sign in").click();
  await page.getByLabel("Account", { exact: true }).fill("denied");
  await button(page, "Continue").click();
  await expect(page.getByRole("alert").filter({ hasText: "The account was not connected" })).toBeVisible();
  await untilInteractive(page);
  await audit(page, "connections-failed");
  await button(page, "Continue to sign in").click();
  await signInAtProvider(page, "work");
  await page.getByRole("link", { name: "View tools" }).click();
  await expect(rowsOf(page, "Tools")).toContainText(["vault_whoami"]);

  const header = `Bearer ${oauth.tokens()[0]}`;
  expect(await oauth.accountOf(header)).toBe("work@example.com");
  await visit(page, "/connections?service=vault");
  await choose(page, page.getByRole("list", { name: "Your connections" }), "Remove");
  await button(page, "Remove connection").click();
  await expect(page.getByText(/revoked/)).toBeVisible();
  expect(await oauth.accountOf(header)).toBeUndefined();
  await server.stop();
});

test("a failed call's link leads to the fix, for a key that is missing and then refused", async ({
  dashboard: page,
  rest,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(424));
  const [first, second] = ["planted-first-key-0123456789", "planted-second-key-0123456789"];
  let valid = first;
  const github = await startLocalServer(({ headers }, response) =>
    response
      .writeHead(headers.authorization === `Bearer ${valid}` ? 200 : 401, { "content-type": "application/json" })
      .end(JSON.stringify({ login: "octo", message: `You sent ${headers.authorization}` })),
  );
  await moveGithubTo(rest, github);
  const call = async () => (await rest("POST /tools/call/github_get_current_user", { arguments: {} })).body;

  await visit(page, (await call()).error.details.url);
  await page.getByLabel("Personal access token").fill(` ${first} `);
  await button(page, "Save and connect").click();
  await expect(button(page, "Add another connection")).toBeVisible();
  expect((await call()).success).toBe(true);

  valid = second;
  await visit(page, "/tools/github_get_current_user");
  await button(page, "Run").click();
  await page.getByRole("link", { name: "Fix it in Connections" }).click();
  const notice = page.getByRole("status").filter({ hasText: "GitHub refused it" });
  await expect(notice).toBeVisible();
  await audit(page, "connections-fix");
  await button(notice, "Reconnect").click();
  await page.getByRole("dialog").getByLabel("Personal access token").fill(second);
  await button(page, "Save and connect").click();
  await expect(notice).toBeHidden();
  expect((await call()).success).toBe(true);
  expect((await rest("GET /connections")).body.total).toBe(1);
  const pages = ["/connections", "/connections?service=github", "/services/github?tab=settings", "/history", "/logs"];
  await expectNoSecrets(page, pages, [first, second]);
  await github.stop();
});

test("an admin connects for an agent and for the organization, and a member is told whom to ask", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream, { default_access: "everyone" });
  const { api_key } = (await rest("POST /agents", { name: "Release bot" })).body;
  const member = await addPerson(gateway);
  const callAsAgent = async () => (await restClient(gateway.url, api_key)("POST /tools/call/notes_list", {})).body;
  const [token, password] = ["planted-token-0123456789", "planted-password-0123456789"];
  const basic = Buffer.from(`team:${password}`).toString("base64");
  const dialog = page.getByRole("dialog").first();

  await visit(page, "/connections?service=notes");
  await button(page, "Connect for an agent").click();
  await pick(dialog, "Agent", "Release bot");
  await dialog.getByLabel("Connect by").selectOption("Bearer token");
  await dialog.getByLabel("Token").fill(token);
  await dialog.getByLabel("Name", { exact: true }).fill("Bot");
  await audit(page, "connections-for-agent");
  await button(dialog, "Save and connect").click();
  await expect(connection(page, "Bot", "Everyone's connections")).toContainText("For the agent Release bot");
  await callAsAgent();
  expect(upstream.calls.at(-1)?.headers.authorization).toBe(`Bearer ${token}`);

  await button(page, "Add a shared connection").click();
  await dialog.getByLabel("Connect by").selectOption("User name and password");
  await dialog.getByLabel("User name", { exact: true }).fill("team");
  await dialog.getByLabel("Password", { exact: true }).fill(password);
  await dialog.getByLabel("Name", { exact: true }).fill("Team");
  await button(dialog, "Save and connect").click();
  const shared = connection(page, "Team", "Everyone's connections");
  await choose(page, shared, "Share");
  await dialog.getByLabel("Admins, and those listed").check();
  await pick(dialog, "Add a member", "Release bot");
  await audit(page, "connections-share");
  await button(dialog, "Save").click();
  await expect(shared).toContainText("For admins and Release bot");
  await button(page, "Change rule").click();
  await dialog.getByLabel("Shared only").check();
  await button(dialog, "Save").click();
  await expect(page.getByText("This rule leaves 1 connection unused")).toBeVisible();
  await expect(connection(page, "Bot", "Everyone's connections")).toContainText("Unused under the rule");
  await audit(page, "connections-admin");
  await callAsAgent();
  expect(upstream.calls.at(-1)?.headers.authorization).toBe(`Basic ${basic}`);
  const pages = ["/connections?service=notes", "/connections?tab=everyone", "/services/notes?tab=settings", "/history"];
  await expectNoSecrets(page, pages, [token, password, basic]);

  await signInAs(page, gateway.url, member.login);
  await visit(page, "/connections?service=notes");
  await expect(page.getByText("Ask an admin to share one with you")).toBeVisible();
  await visit(page, "/connections?service=gmail");
  const notice = page.getByRole("status").filter({ hasText: "Send an admin this link" });
  await expect(notice).toContainText(`${gateway.url}/connections?service=gmail`);
  await audit(page, "connections-ask-admin");
});
