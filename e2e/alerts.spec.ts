import { expect } from "@playwright/test";
import { audit } from "./support/audit";
import { test, visit } from "./support/fixtures";
import { button, fact, navigation, rowsOf } from "./support/locators";

test("an admin tunes alerts, follows them to their causes, and dismisses one", async ({
  dashboard: page,
  rest,
  upstream,
}) => {
  const expires_at = new Date(Date.now() + 3 * 86_400_000).toISOString();
  await rest("POST /keys", { name: "Deploys", expires_at });
  for (const name of ["one", "two", "three"]) await rest(`POST /tools/call/missing_${name}`, {});
  const count = navigation(page).getByRole("link", { name: /^Alerts/ });
  const alert = (text: string) => page.getByRole("main").getByRole("listitem").filter({ hasText: text });

  await visit(page, "/alerts");
  await audit(page, "alerts-empty");
  await page.getByRole("tab", { name: "Settings" }).click();
  await page.getByLabel("Minimum refusals").fill("3");
  await page.getByLabel("Hours of history needed").fill("0");
  await audit(page, "alerts-settings");
  await button(page, "Save settings").click();
  await expect(page.getByText("It holds from the next check.")).toBeVisible();

  await page.getByRole("tab", { name: "Alerts" }).click();
  await button(page, "Check now").click();
  await expect(count).toContainText("2 open");
  await expect(alert("Deploys")).toBeVisible();
  await audit(page, "alerts-open");
  await button(alert("Deploys"), "Dismiss").click();
  await expect(count).toContainText("1 open");
  await alert("3 refusals in 15 minutes").getByRole("link", { name: "See the calls" }).click();
  await expect(page.getByRole("row").filter({ hasText: "missing_" })).toHaveCount(3);

  await visit(page, "/alerts?state=dismissed&page=2");
  await button(page, "Go to the first page").click();
  await alert("Deploys").getByRole("link", { name: "See the key" }).click();
  await expect(page.getByLabel("Key details")).toContainText("Deploys");

  await rest("POST /webhooks", { name: "On call", url: upstream.url, allow_private_network: true });
  await visit(page, "/alerts?tab=webhooks");
  await button(rowsOf(page, "Webhooks"), "On call").click();
  const [peek, dialog] = [page.getByLabel("Webhook details"), page.getByRole("dialog", { name: "Edit On call" })];
  await button(peek, "Edit").click();
  await dialog.getByLabel("Alert raised").check();
  await button(dialog, "Save").click();
  await expect(fact(peek, "Events")).toContainText("Alert raised");
});
