import { resolve } from "node:path";
import { expect } from "@playwright/test";
import { startLocalServer } from "../test/support/local-server";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, fact, heading, rowsOf } from "./support/locators";

const ordersApi = (origin: string) => `{
  "openapi": "3.0.3",
  "info": { "title": "Orders", "version": "1" },
  "servers": [{ "url": "${origin}" }],
  "security": [{ "key": [] }],
  "components": { "securitySchemes": { "key": { "type": "apiKey", "in": "query", "name": "shop_key" } } },
  "paths": {
    "/orders/{id}": {
      "parameters": [{ "name": "id", "in": "path", "required": true, "schema": { "type": "integer", "maximum": 9223372036854775807 } }],
      "get": { "operationId": "getOrder", "summary": "Read one order.", "responses": {} },
      "delete": { "operationId": "cancelOrder", "summary": "Cancel an order.", "responses": {} }
    }
  }
}`;

test("a dropped document is previewed, then added under a free name with the credential that it asks for", async ({
  dashboard: page,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(409), refusedRequest(403));
  await visit(page, "/services?new=true");
  const dialog = page.getByRole("dialog");
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "orders.json"));
      return transfer;
    },
    [...Buffer.from(`\uFEFF${ordersApi(upstream.origin)}`, "utf16le")],
  );
  await dialog.getByLabel("What to add").dispatchEvent("drop", { dataTransfer });
  await expect(dialog).toContainText("orders.json");
  await button(dialog, "Preview tools").click();
  await button(dialog, "Allow private network").click();

  const tools = dialog.getByRole("list", { name: "Tools" }).getByRole("listitem");
  await expect(tools).toHaveText([/orders_get_order.*Read$/, /orders_cancel_order.*Write$/]);
  await expect(fact(dialog, "Token cost")).toContainText(/About \d+ /);
  await expect(dialog.getByLabel("Sent as")).toHaveValue("shop_key");
  await audit(page, "add-service-openapi");
  await dialog.getByLabel("Key", { exact: true }).fill("a-key-of-the-shop");
  await dialog.getByLabel("Name").fill("Stripe");
  await dialog.getByLabel("Who may use it").selectOption("Everyone");
  await button(dialog, "Add service").click();
  await expect(dialog).toContainText("is reserved for a built-in service");
  expect((await rest("GET /services?kind=added")).body.total).toBe(0);
  await button(dialog, "Use stripe_api").click();
  await expect(heading(page)).toHaveText("stripe_api");
  await expect(page.getByText("OpenAPI · 2 tools · Everyone")).toBeVisible();
  expect((await rest("GET /services/stripe_api")).body.auth_type).toBe("api_key");

  // A number too long for JavaScript keeps its digits, fetched by the browser and rendered by the server alike.
  await rowsOf(page, "Tools").getByText("Read one order.").click();
  const schema = page.getByRole("group", { name: "input schema" });
  await expect(schema).toContainText('"maximum": 9223372036854775807');
  await expect(page).toHaveURL(/peek=stripe_api_get_order/);
  await visit(page, page.url());
  await expect(schema).toContainText('"maximum": 9223372036854775807');
});

test("a client's configuration adds a remote server and a program, one after the other", async ({
  dashboard: page,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(403));
  const script = resolve("test/support/stdio-server.js");
  await visit(page, "/services?new=true");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("What to add").fill(`"mcpServers": {
    // The team's
    "Team notes": { "command": "npx", "args": ["mcp-remote", "${upstream.url}", "--header", "X-Token: \${NOTES_TOKEN}"] },
    "local": { "command": ${JSON.stringify(process.execPath)}, "args": [${JSON.stringify(script)}, "two words"], "env": { "PORT": 1 } },
  },`);
  await dialog.getByLabel("NOTES_TOKEN").fill("a-token-for-notes");
  await button(dialog, "Preview tools").click();
  await button(dialog, "Allow private network").click();
  await expect(dialog.getByLabel("Name")).toHaveValue("team_notes");
  expect(upstream.requests[0]?.headers["x-token"]).toBe("a-token-for-notes");
  await button(dialog, "Add service").click();

  await expect(dialog.getByRole("group", { name: "command", exact: true })).toHaveText(
    /^PORT=1 .*stdio-server.js'? 'two words'$/s,
  );
  await audit(page, "add-service-program");
  await button(dialog, "Run and preview tools").click();
  await button(dialog, "Add service").click();
  await expect(heading(page)).toHaveText("local");
  await expect(rowsOf(page, "Tools").filter({ hasText: "local_describe" })).toBeVisible();
});

test("an address with no description becomes a plain API, and a call that works becomes a tool", async ({
  dashboard: page,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(400), refusedRequest(403));
  const api = await startLocalServer(({ url }, response) =>
    response
      .writeHead(url.startsWith("/orders/") ? 200 : 404, { "content-type": "application/json" })
      .end(JSON.stringify({ url })),
  );
  await visit(page, "/services?new=true");
  const dialog = page.getByRole("dialog");
  const box = dialog.getByLabel("What to add");
  await box.fill("not an address");
  await button(dialog, "Preview tools").click();
  await expect(box).toHaveAccessibleDescription(/starts with http/);
  await box.fill(api.origin);
  await box.press("Enter");
  await button(dialog, "Allow private network").click();
  await button(dialog, "Add as a plain API").click();
  await dialog.getByLabel("Path prefixes").fill("/customers");
  await button(dialog, "Preview tools").click();
  await dialog.getByLabel("Name").fill("shop");
  await button(dialog, "Add service").click();

  await page.getByRole("tab", { name: "Settings" }).click();
  await button(page, "Edit policy").click();
  await dialog.getByLabel("Path prefixes").fill("/customers\n/orders\n");
  await button(dialog, "Save").click();
  await expect(page.getByText("GET, HEAD on paths under /customers, /orders.")).toBeVisible();

  await visit(page, "/tools/shop_request");
  await page.getByLabel("method").selectOption("GET");
  await page.getByLabel("path").fill("/orders/7");
  await page.getByLabel("query").fill('{ "view": "full", "v": 2 }');
  await button(page, "Run").click();
  await button(page, "Save as a tool").click();
  await dialog.getByLabel("Name").fill("Get order");
  await dialog.getByLabel("Path").fill("/orders/{id}");
  await dialog.getByRole("checkbox", { name: "view" }).check();
  await button(dialog, "Save tool").click();
  await expect(heading(page)).toHaveText("shop_get_order");
  await page.getByLabel("id", { exact: true }).fill("8");
  await page.getByLabel("view").fill("short");
  await button(page, "Run").click();
  await expect(page.getByRole("group", { name: "result" })).toContainText("/orders/8?v=2&view=short");
  await api.stop();
});
