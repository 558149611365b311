import { expect, type Page } from "@playwright/test";
import { trpcClient } from "../test/support/clients";
import { operator } from "../test/support/gateway";
import { audit } from "./support/audit";
import { refusedRequest, test, untilInteractive, visit } from "./support/fixtures";
import { button, heading } from "./support/locators";

async function submit(page: Page, password: string) {
  await page.getByLabel("Email").fill(operator.email);
  await page.getByLabel("Password").fill(password);
  await Promise.all([page.waitForResponse("**/api/auth/callback/credentials"), button(page, "Sign in").click()]);
}

const refusal = (page: Page) => page.getByRole("main").getByRole("alert");

test("signing in and out works under another loopback name, and ends the session on the server", async ({
  page,
  gateway,
}) => {
  const url = gateway.url.replace("localhost", "127.0.0.1");
  await visit(page, url);
  await expect(page).toHaveURL(`${url}/sign-in`);
  await submit(page, operator.password);
  await expect(heading(page)).toHaveText("Get started");
  await expect(page).toHaveURL(`${url}/`);
  const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  const getMe = () => trpcClient(gateway.url, cookie).query("get_me");
  expect(await getMe()).toMatchObject({ email: operator.email });

  await visit(page, `${url}/keys`);
  await page.getByRole("button", { name: "Account menu" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page).toHaveURL(`${url}/sign-in`);
  expect((await getMe()).error).toMatchObject({ code: "UNAUTHENTICATED" });
});

test("wrong passwords are refused, and then throttled", async ({ page, expectedErrors }) => {
  expectedErrors.push(refusedRequest(401));
  await visit(page, "/sign-in");
  for (let attempt = 0; attempt < 5; attempt++) {
    await submit(page, "not the password");
    await expect(refusal(page)).toContainText(/password/);
  }
  await audit(page, "sign-in-refused");
  await submit(page, operator.password);
  await expect(refusal(page)).toContainText("Too many failed attempts");
});

test("a session that ends leads to sign-in, and back to the same view", async ({ dashboard: page, expectedErrors }) => {
  expectedErrors.push(refusedRequest(401));
  await visit(page, "/logs?outcome=refused");
  await page.context().clearCookies();
  await expect(heading(page)).toHaveText("Sign in to Toolgate");
  await untilInteractive(page);
  await submit(page, operator.password);
  await expect(page).toHaveURL("/logs?outcome=refused");

  // A shared link, opened while signed out, is kept too. An open page would notice, and race this navigation.
  await page.goto("about:blank");
  await page.context().clearCookies();
  await visit(page, "/keys?new=true");
  await submit(page, operator.password);
  await expect(page.getByRole("dialog", { name: "Create a key" })).toBeVisible();
});

test("signing in never leads off the site", async ({ dashboard: page, gateway, upstream }) => {
  const elsewhere = new URL(upstream.origin).host;
  for (const next of [upstream.origin, `//${elsewhere}`, `/\\${elsewhere}`, `/.//${elsewhere}`]) {
    const reply = await page.request.get(`/sign-in?${new URLSearchParams({ next })}`, { maxRedirects: 0 });
    expect(new URL(reply.headers().location!, gateway.url).href).toBe(`${gateway.url}/`);
  }
});
