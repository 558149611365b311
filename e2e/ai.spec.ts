import { expect } from "@playwright/test";
import { modelKey, startModelUpstream } from "../test/support/model-upstream";
import { audit } from "./support/audit";
import { refusedRequest, test, visit } from "./support/fixtures";
import { button, fact } from "./support/locators";

test("an admin sets a model, tests it, keeps internal tools out, sees the caps, and removes it", async ({
  dashboard: page,
  rest,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(424), refusedRequest(502));
  const model = await startModelUpstream();
  const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")];
  await visit(page, "/ai");
  await audit(page, "ai-empty");
  await button(page, "Set a model").click();
  await dialog.getByLabel("Kind of API").selectOption("Anthropic");
  await dialog.getByLabel("Address").fill(model.origin);
  await dialog.getByLabel("Model", { exact: true }).fill("stand-in");
  await dialog.getByLabel("API key").fill("a-mistyped-key");
  await dialog.getByLabel("private network").check();
  await button(dialog, "Test and save").click();
  await expect(dialog.getByRole("alert")).toContainText("HTTP 401");
  await audit(page, "ai-dialog");
  await dialog.getByLabel("API key").fill(modelKey);
  await button(dialog, "Test and save").click();
  await expect(fact(main, "Address")).toHaveText(model.settings.url);
  await expect(dialog).toHaveCount(0);

  await button(main, "Test").click();
  await expect(main.getByText("It answered in")).toBeVisible();
  await button(main, "Keep them out").click();
  await expect(main.getByText("Internal tools are kept out of prompts")).toBeVisible();

  const { organization } = (await rest("GET /me")).body;
  await rest(`PATCH /organizations/${organization.organization_id}`, { plan: "free" });
  const todayInUtc = () => new Date().getUTCDate();
  const dayOfCall = todayInUtc();
  await rest("POST /tools/call/ai_summarize_text", { arguments: { text: "A tale." } });
  for (const path of ["/usage", "/ai"]) {
    await visit(page, path);
    const shown = await main.getByText("of 20 used").innerText();
    // The count starts again at 00:00 UTC.
    expect(shown).toMatch(todayInUtc() === dayOfCall ? /^1 of/ : /^[01] of/);
  }
  await model.stop();
  await button(main, "Test").click();
  await expect(main.getByText("The model failed its test")).toBeVisible();
  await audit(page, "ai-failing");

  await button(main, "Remove").click();
  await button(dialog, "Remove").click();
  await expect(main.getByText("No model is set")).toBeVisible();
});
