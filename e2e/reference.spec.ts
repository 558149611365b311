import { execSync } from "node:child_process";
import { expect } from "@playwright/test";
import { operator } from "../test/support/gateway";
import { audit } from "./support/audit";
import { test, visit } from "./support/fixtures";

test("the API reference finds a route, and its command runs", async ({ dashboard: page }) => {
  await visit(page, "/reference");
  await audit(page, "reference");
  await page.getByRole("searchbox", { name: "Search routes" }).fill("POST agents");
  await page.getByRole("button", { name: "create_agent" }).click();
  const command = await page.getByRole("group", { name: "Command" }).innerText();
  await audit(page, "reference-peek");

  const env = { PATH: process.env.PATH, TOOLGATE_KEY: operator.apiKey };
  const answer = JSON.parse(execSync(command, { env, stdio: "pipe" }).toString());
  expect(answer).toHaveProperty("api_key");
});
