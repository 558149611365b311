import { expect, type Page } from "@playwright/test";
import { guruEntry, registryEntry, startDirectoryLists } from "../test/support/directory-lists";
import { startOauthServer, startProtectedMcp } from "../test/support/oauth-server";
import { audit } from "./support/audit";
import { test as base, refusedRequest, visit } from "./support/fixtures";
import { button, heading } from "./support/locators";

const test = base.extend<{ lists: Awaited<ReturnType<typeof startDirectoryLists>> }>({
  async lists({}, use) {
    const lists = await startDirectoryLists();
    await use(lists);
    await lists.stop();
  },
  gatewayEnv: ({ lists }, use) => use(lists.env),
});

const card = (page: Page, name: string) => page.getByRole("listitem", { name, exact: true });

test("one click adds a vendor's server, and one that needs sign-in leads on to connecting", async ({
  dashboard: page,
  gateway,
  upstream,
}) => {
  const oauth = await startOauthServer(gateway.url);
  const guarded = await startProtectedMcp(oauth);
  // A local server takes each vendor's place before the request reaches the gateway.
  const standIns = { "https://mcp.deepwiki.com/mcp": upstream.url, "https://mcp.linear.app/mcp": guarded.url };
  await page.route("**/api/trpc/add_service*", (route) => {
    const body = route.request().postData() ?? "";
    const [real, local] = Object.entries(standIns).find(([address]) => body.includes(address)) ?? [];
    if (!real) return route.abort();
    const input = { ...JSON.parse(JSON.parse(body)), url: local, allow_private_network: true };
    return route.continue({ postData: JSON.stringify(JSON.stringify(input)) });
  });

  await visit(page, "/directory");
  await expect(card(page, "Figma")).toContainText("may refuse");
  await expect(card(page, "Airtable").locator("img")).not.toHaveJSProperty("naturalWidth", 0);
  await audit(page, "directory-vendors");
  await button(page, "Add DeepWiki").click();
  await expect(heading(page)).toHaveText("deepwiki");
  await expect(page.getByText("MCP server · 4 tools · Admins only")).toBeVisible();

  await visit(page, "/directory?q=linear");
  await button(page, "Add Linear MCP").click();
  await expect(page).toHaveURL("/connections?service=linear_mcp");
  await expect(page.getByText("Awaiting authorization")).toBeVisible();
  await expect(button(page, "Continue to sign in")).toBeVisible();
  await guarded.stop();
  await oauth.stop();
});

test("a registry's entry asks for its blanks, is previewed, and then shows as added", async ({
  dashboard: page,
  lists,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(403));
  const headers = [{ name: "Authorization", value: "Bearer {token}", isRequired: true, isSecret: true }];
  lists.registry = [
    ...Array.from({ length: 60 }, (_, index) => registryEntry({ name: `com.example/program-${index}` })),
    registryEntry({
      name: "com.example/notes",
      title: "Team notes",
      description: '<img src="https://example.com/x.png"> Keeps notes.',
      icons: [{ src: "https://example.com/logo.png" }],
      remotes: [{ type: "streamable-http", url: upstream.url, headers }],
    }),
  ];
  await visit(page, "/directory?source=registry");
  await expect(page.getByText("60 programs to install")).toBeVisible();
  await button(page, "Next page").click();
  await expect(card(page, "Team notes")).toContainText('<img src="https://example.com/x.png"> Keeps notes.');
  await expect(page.getByText("Unverified")).toBeVisible();
  await audit(page, "directory-registry");

  const dialog = page.getByRole("dialog");
  await button(page, "Preview Team notes").click();
  await dialog.getByLabel("token").fill(" a-token-for-notes ");
  await audit(page, "directory-blanks");
  expect(upstream.requests).toEqual([]);
  await button(dialog, "Preview tools").click();
  await button(dialog, "Allow private network").click();
  await dialog.getByLabel("Name").fill("notes");
  await button(dialog, "Add service").click();
  await expect(heading(page)).toHaveText("notes");
  expect(upstream.requests[0]?.headers.authorization).toBe("Bearer a-token-for-notes");
  await visit(page, "/directory?source=registry&q=notes");
  await expect(page.getByRole("link", { name: "Added as notes" })).toBeVisible();
});

test("offline, each list says so and the rest works; back online, an API is added", async ({
  dashboard: page,
  lists,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(502), refusedRequest(403));
  lists.outage = { status: 503, body: "" };
  await visit(page, "/directory?source=registry");
  await expect(page.getByText("The MCP Registry can't be searched now")).toBeVisible();
  await page.getByRole("tab", { name: "Vendors' servers" }).click();
  await expect(card(page, "Sentry")).toBeVisible();
  await page.getByRole("tab", { name: "APIs.guru" }).click();
  await expect(page.getByText("APIs.guru can't be searched now")).toBeVisible();
  await audit(page, "directory-offline");

  lists.outage = undefined;
  lists.apis["kitchen.example"] = guruEntry(`${lists.origin}/ovens.json`, { title: "Ovens", description: "Bakes." });
  lists.documents["/ovens.json"] = {
    ...{ openapi: "3.0.3", info: { title: "Ovens", version: "2" }, servers: [{ url: lists.origin }] },
    paths: { "/ovens": { get: { operationId: "list", responses: {} } } },
  };
  await button(page, "Try again").click();
  await expect(card(page, "Ovens")).toContainText("Updated 2023-04-02");
  await audit(page, "directory-apis");
  await button(page, "Preview Ovens").click();
  await button(page, "Preview tools").click();
  await button(page, "Allow private network").click();
  await expect(page.getByRole("list", { name: "Tools" })).toContainText("ovens_list");
  await button(page, "Add service").click();
  await expect(heading(page)).toHaveText("ovens");
});
