import { expect } from "@playwright/test";
import { test, visit } from "./support/fixtures";

declare global {
  interface Window {
    planted?: string;
    blocked: Set<string>;
  }
}

test("markup that reaches a page runs no script and sends no form away", async ({
  dashboard,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(/Content Security Policy/);
  await dashboard.route("**/keys", async (route) => {
    const response = await route.fetch();
    const planted = `<script>window.planted = "script"</script><img src="data:," onerror="window.planted = 'handler'">`;
    await route.fulfill({ response, body: (await response.text()).replace("</body>", `${planted}</body>`) });
  });
  await dashboard.addInitScript(() => {
    window.blocked = new Set();
    addEventListener("securitypolicyviolation", (event) => window.blocked.add(event.effectiveDirective));
  });
  await dashboard.emulateMedia({ colorScheme: "dark" });
  await visit(dashboard, "/keys");
  await expect(dashboard.locator("html")).toHaveClass("dark");
  await dashboard.evaluate((action) => {
    document.body.appendChild(Object.assign(document.createElement("form"), { action, method: "post" })).submit();
  }, upstream.url);
  await expect
    .poll(() => dashboard.evaluate(() => [...window.blocked].sort()))
    .toEqual(["form-action", "script-src-attr", "script-src-elem"]);
  expect(await dashboard.evaluate(() => window.planted)).toBeUndefined();
  expect(upstream.requests).toEqual([]);
});
