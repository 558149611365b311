import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, heading, rowsOf } from "./support/locators";
import { addAgent, addNotes } from "./support/seed";

const ordersApi = (origin: string) => `{
  "openapi": "3.0.3",
  "info": { "title": "Orders", "version": "1" },
  "servers": [{ "url": "${origin}" }],
  "paths": {
    "/orders/{id}": {
      "parameters": [{ "name": "id", "in": "path", "required": true, "schema": { "type": "integer", "maximum": 9223372036854775807 } }],
      "get": { "operationId": "getOrder", "summary": "Read one order.", "responses": {} },
      "delete": { "operationId": "cancelOrder", "summary": "Cancel an order.", "responses": {} }
    }
  }
}`;

test("an uploaded OpenAPI document is previewed, then added under a free name", async ({
  dashboard: page,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(409), refusedRequest(403));
  await visit(page, "/services");
  await button(page, "Add service").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("Stripe");
  await dialog.getByRole("radio", { name: "OpenAPI" }).check();
  await dialog.getByRole("radio", { name: "Upload" }).click();
  await dialog.getByLabel("Document file").setInputFiles({
    name: "orders.json",
    mimeType: "application/json",
    buffer: Buffer.from(ordersApi(upstream.origin)),
  });
  await dialog.getByRole("radio", { name: "Everyone" }).check();
  await button(dialog, "Preview tools").click();
  await expect(dialog).toContainText("is reserved for a built-in service");
  await audit(page, "add-service-openapi");
  await button(dialog, "Use stripe_api").click();
  await button(dialog, "Allow private network").click();

  await expect(dialog.getByRole("listitem")).toHaveText([
    /stripe_api_get_order.*Read$/,
    /stripe_api_cancel_order.*Write$/,
  ]);
  expect((await rest("GET /services")).body.total).toBe(0);
  await button(dialog, "Add service").click();
  await expect(heading(page)).toHaveText("stripe_api");
  await expect(page.getByText("OpenAPI · 2 tools · Everyone")).toBeVisible();

  // A number too long for JavaScript keeps its digits, fetched by the browser and rendered by the server alike.
  await button(page, "stripe_api_get_order").click();
  const schema = page.getByRole("group", { name: "input schema" });
  await expect(schema).toContainText('"maximum": 9223372036854775807');
  await expect(page).toHaveURL(/peek=stripe_api_get_order/);
  await visit(page, page.url());
  await expect(schema).toContainText('"maximum": 9223372036854775807');
});

test("a server that doesn't answer is reported in the form, which keeps what was typed", async ({
  dashboard: page,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(400), refusedRequest(403), refusedRequest(502));
  await upstream.stop();
  await visit(page, "/services?new=true");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("notes");
  await dialog.getByLabel("Server URL").fill("not an address");
  await page.keyboard.press("Enter");
  await expect(dialog.getByLabel("Server URL")).toHaveAccessibleDescription(/starts with http/);
  await dialog.getByLabel("Server URL").fill(upstream.url);
  await page.keyboard.press("Enter");
  await button(dialog, "Allow private network").click();
  await expect(dialog.getByRole("alert")).toContainText(/refused/i);
  await expect(dialog.getByLabel("Server URL")).toHaveValue(upstream.url);
});

test("a service's credential is replaced, and the service disabled, enabled and deleted", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream, { auth: { type: "bearer", token: "the-old-token" } });
  const agent = await addAgent(gateway);
  const dialog = page.getByRole("dialog");
  await visit(page, "/services/notes?tab=settings");

  await button(page, "Replace credential").click();
  await dialog.getByLabel("Credential").selectOption("Custom headers");
  await dialog.getByLabel("Headers").fill("X-Token: new:token\nX-Team: docs");
  await button(dialog, "Save").click();
  await expect(page.getByText("Custom headers. Stored encrypted")).toBeVisible();
  await agent.call("notes_list");
  expect(upstream.calls[0]?.headers).toMatchObject({ "x-token": "new:token", "x-team": "docs" });

  await button(page, "Disable service").click();
  await button(dialog, "Disable service").click();
  await expect(page.getByText("This service is disabled")).toBeVisible();
  expect((await agent.call("notes_list")).error.details).toEqual({ rule: "organization" });
  await button(page, "Enable service").click();
  await expect(page.getByText("This service is disabled")).toBeHidden();

  await button(page, "Delete service").click();
  await expect(dialog).toContainText("its 4 tools, its credential");
  await button(dialog, "Delete service").click();
  await expect(page.getByText("No services yet")).toBeVisible();
  expect((await agent.call("notes_list")).error.code).toBe("TOOL_NOT_FOUND");
});

test("tools are searched from the service's page and from the command menu", async ({
  dashboard: page,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  await visit(page, "/services/notes");
  await page.keyboard.press("/");
  await page.keyboard.type("jukebox");
  await expect(page.getByText("No matches")).toBeVisible();
  await button(page, "Clear filters").click();
  await expect(rowsOf(page, "Tools")).toHaveCount(4);

  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("pause");
  await expect(page.getByRole("option", { selected: true })).toContainText("notes_wait");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Tool details" })).toContainText("Answer after a pause.");
});
