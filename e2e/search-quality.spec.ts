import { expect } from "@playwright/test";
import { startEmbeddingsUpstream } from "../test/support/embeddings-upstream";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, fact } from "./support/locators";
import { addAgent, addNotes } from "./support/seed";

test("an admin sees what agents didn't find, and what search has learned", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  const miss = (text: string) => page.getByRole("main").getByRole("listitem").filter({ hasText: text });
  await visit(page, "/search");
  await expect(page.getByText("No search has come up empty")).toBeVisible();

  await addNotes(rest, upstream, { default_access: "everyone" });
  const agent = await addAgent(gateway);
  await rest(`PUT /users/${agent.id}/tools/notes_echo`, { enabled: false });
  for (const query of ["acknowledge the PagerDuty incident", "notes_echo", "<b>marimba</b>", "list the saved notes"])
    await agent.rest(`GET /tools/search?query=${encodeURIComponent(query)}`);
  await agent.call("notes_list");

  await visit(page, "/search");
  await expect(miss("PagerDuty").getByRole("link", { name: "Add PagerDuty" })).toBeVisible();
  await expect(miss("notes_echo")).toContainText("the member's own rule denies this tool");
  await audit(page, "search-misses");
  await button(miss("<b>marimba</b>"), "Dismiss").click();
  await expect(miss("marimba")).toHaveCount(0);
  await page.getByRole("radio", { name: "Dismissed" }).click();
  await button(miss("marimba"), "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("No dismissed searches")).toBeVisible();

  await page.getByRole("tab", { name: "Learning" }).click();
  await expect(page.getByText("1 lesson learned")).toBeVisible();
  await audit(page, "search-learning");
  await button(page, "Turn off").click();
  await expect(page.getByText("Learning from use is off")).toBeVisible();
  await button(page, "Forget all").click();
  await button(page.getByRole("dialog"), "Forget all").click();
  await expect(page.getByText("Nothing learned yet")).toBeVisible();
});

test("an admin sets an embeddings endpoint, sees it fail, and turns it off", async ({
  dashboard: page,
  rest,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(502));
  const endpoint = await startEmbeddingsUpstream();
  const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")];
  await visit(page, "/search?tab=meaning");
  await button(page, "Set an endpoint").click();
  await dialog.getByLabel("Address").fill(endpoint.origin);
  await dialog.getByLabel("Model").fill("small");
  await dialog.getByLabel("API key").fill("an-embeddings-key");
  await dialog.getByLabel("private network").check();
  await button(dialog, "Test and save").click();
  await expect(dialog.getByRole("alert")).toContainText("HTTP 404");
  await audit(page, "search-endpoint");
  await dialog.getByLabel("Address").fill(endpoint.settings.url);
  await button(dialog, "Test and save").click();
  await expect(fact(main, "State")).toHaveText("Ready");
  await expect(fact(main, "API key")).toHaveText("Stored");

  await endpoint.stop();
  await rest("GET /tools/search?query=umbrella");
  await visit(page, "/search?tab=meaning");
  await expect(fact(main, "Last failure")).toContainText(endpoint.origin);
  await audit(page, "search-meaning");
  await button(page, "Turn off").click();
  await button(dialog, "Turn off").click();
  await expect(page.getByText("Search goes by words alone")).toBeVisible();
});
