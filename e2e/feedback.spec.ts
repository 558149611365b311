import { expect } from "@playwright/test";
import { restClient } from "../test/support/clients";
import { audit } from "./support/audit";
import { test, visit } from "./support/fixtures";
import { button, fact, navigation, rowsOf } from "./support/locators";

const markup = "<img src=x onerror=alert(1)> **slow**";

test("an admin rates and reports a tool, and works through the queue", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  const service = { name: "notes", kind: "mcp", default_access: "everyone", allow_private_network: true };
  await rest("POST /services", { ...service, url: upstream.url });
  const agent = restClient(gateway.url, (await rest("POST /agents", { name: "Scribe" })).body.api_key);
  await agent("POST /tools/call/notes_list", {});
  await agent("POST /tools/call/notes_echo", { arguments: { message: "hello" } });
  await agent("PUT /tools/notes_echo/rating", { rating: 2, comment: markup });
  const report = () => agent("POST /tools/notes_echo/report", { reason: "broken", description: markup });
  const count = navigation(page).getByRole("link", { name: /^Reports/ });
  const list = (name: string) => page.getByRole("list", { name, exact: true });

  await visit(page, "/reports");
  await expect(page.getByText("No open reports")).toBeVisible();
  await audit(page, "reports-empty");
  await report();

  await visit(page, "/tools/notes_echo?tab=feedback");
  await expect(list("Ratings")).toContainText(markup);
  await expect(list("Recommendations")).toContainText("notes_listFrequently used together");
  await page.getByRole("radio", { name: "5 stars" }).check();
  await page.getByLabel("Comment").fill("Does what it says.");
  await button(page, "Save rating").click();
  await expect(page.getByRole("img", { name: "3.5 out of 5" })).toBeVisible();
  await button(page, "Report a problem").click();
  const dialog = page.getByRole("dialog", { name: "Report notes_echo" });
  await dialog.getByRole("radio", { name: "Broken" }).check();
  await dialog.getByLabel("Description").fill("It drops the last word.");
  await audit(page, "tool-report");
  await button(dialog, "Report").click();
  await expect(dialog).toBeHidden();
  await expect(list("Reports")).toContainText("2 times");
  await expect(count).toContainText("1 open");
  await expect(fact(page.getByRole("main"), "Rating")).toHaveText("3.5 of 5, from 2 ratings");
  await audit(page, "tool-feedback");

  await list("Reports").getByRole("link", { name: "Broken" }).click();
  const peek = page.getByLabel("Report details");
  await expect(fact(peek, "Reported")).toHaveText("2 times, by 2 members");
  await expect(list("Filings")).toContainText(markup);
  await expect(peek.getByRole("link", { name: "View in the log" })).toHaveCount(1);
  await audit(page, "reports-peek");
  await button(peek, "Resolve").click();
  const closing = page.getByRole("dialog", { name: "Resolve this report?" });
  await closing.getByLabel("Note").fill("Restarted it.");
  await button(closing, "Resolve").click();
  await expect(closing).toBeHidden();
  await expect(fact(peek, "Status")).toHaveText("Resolved");
  await expect(count).toHaveText("Reports");

  await report();
  await visit(page, "/reports");
  await expect(rowsOf(page, "Reports")).toContainText("Reopened");
  await audit(page, "reports-open");
});
