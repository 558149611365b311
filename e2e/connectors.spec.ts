import { expect } from "@playwright/test";
import { startPglite } from "../test/support/pglite-server";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, fact, heading } from "./support/locators";

const databaseTest = test.extend<{ database: Awaited<ReturnType<typeof startPglite>> }>({
  async database({}, use) {
    const database = await startPglite(`
      CREATE TABLE customers AS SELECT n AS id, 'c' || n || '@example.com' AS email FROM generate_series(1, 9) n;
      CREATE TABLE salaries AS SELECT 1 AS amount;
      DO $$ BEGIN FOR n IN 1..300 LOOP EXECUTE format('CREATE TABLE week_%s (id int)', n); END LOOP; END $$;
    `);
    await use(database);
    await database.stop();
  },
});

test.slow();

databaseTest(
  "a database is previewed from one address, masked before it is added, and tried as a member",
  async ({ dashboard: page, database, rest, expectedErrors }) => {
    expectedErrors.push(refusedRequest(403));
    await rest("POST /agents", { name: "Analyst" });
    await visit(page, "/services?new=true");
    const dialog = page.getByRole("dialog");
    await button(dialog, "Redis").click();
    await expect(dialog).toContainText("rediss://");
    await dialog.getByLabel("What to add").fill(database.url.replace("postgres@", "postgres:hunter22@"));
    await expect(dialog).toContainText("An address of PostgreSQL");
    await button(dialog, "Preview tools").click();
    await button(dialog, "Allow private network").click();

    await expect(fact(dialog, "Calls go to")).toContainText("postgres:…@");
    await expect(dialog).toContainText("302 of 302 tables allowed");
    expect(await dialog.getByRole("switch").count()).toBeLessThan(50);
    await button(dialog, "customers").click();
    await dialog.getByRole("switch", { name: "Mask customers.email" }).click();
    await audit(page, "connector-preview");
    await dialog.getByLabel("Name", { exact: true }).fill("shop");
    await dialog.getByLabel("Who may use it").selectOption("Everyone");
    await button(dialog, "Add service").click();
    await expect(heading(page)).toHaveText("shop");

    await page.getByRole("tab", { name: "Access policy" }).click();
    await page.getByLabel("Find a table or column").fill("amount");
    await expect(page.getByRole("switch", { name: "Mask salaries.amount" })).toBeVisible();
    await page.getByRole("switch", { name: "Allow salaries" }).click();
    await page.getByLabel("Row cap").fill("3");
    await button(page, "Save policy").click();
    await expect(page.getByText("It holds from the next call.")).toBeVisible();
    await expect(page.getByText("301 of 302 tables allowed, 1 column masked")).toBeVisible();

    await page.getByRole("button", { name: "As: Yourself" }).click();
    await page.getByRole("option", { name: /Analyst/ }).click();
    await page.getByLabel("SQL", { exact: true }).fill("SELECT * FROM salaries");
    await button(page, "Run query").click();
    await expect(page.getByRole("alert").filter({ hasText: "Refused" })).toContainText("salaries");
    await page.getByLabel("SQL", { exact: true }).fill("SELECT * FROM customers");
    await button(page, "Run query").click();
    const rows = page.getByRole("region", { name: "Rows" });
    await expect(rows.getByRole("row")).toHaveCount(4);
    await expect(rows).not.toContainText("@example.com");
    await button(page, "Test connection").click();
    await expect(page.getByText("The connection works.")).toBeVisible();

    await visit(page, "/services/shop?tab=policy");
    await button(page, "customers").click();
    await expect(page.getByRole("switch", { name: "Mask customers.email" })).toBeChecked();
    await audit(page, "connector-policy");
    expect(await page.content()).not.toContain("hunter22");
  },
);
