import { expect } from "@playwright/test";
import { startAuthorization } from "../test/support/authorize";
import { startIdentityProvider } from "../test/support/identity-provider";
import { audit } from "./support/audit";
import { refusedRequest, test, untilInteractive, visit } from "./support/fixtures";
import { button, heading, navigation } from "./support/locators";

test("the operator adds a provider, and a newcomer signs in through it", async ({
  dashboard: page,
  gateway,
  rest,
  expectedErrors,
}) => {
  test.slow();
  expectedErrors.push(refusedRequest(400), refusedRequest(409));
  const provider = await startIdentityProvider(gateway.url);
  provider.users.set("newcomer", { email: "newcomer@staff.example", email_verified: true });
  provider.users.set("operator", {});
  provider.users.set("outsider", { email: "outsider@elsewhere.example", email_verified: true });

  async function signInAs(subject: string, path = "/keys") {
    await page.goto("about:blank");
    await page.context().clearCookies();
    await visit(page, path);
    await button(page, "Continue with Local provider").click();
    await logInAtProvider(subject);
  }

  async function logInAtProvider(subject: string) {
    await page.getByLabel("Subject").fill(subject);
    await button(page, "Continue").click();
    await untilInteractive(page);
  }

  try {
    await visit(page, "/");
    await navigation(page).getByRole("link", { name: "Single sign-on" }).click();
    await button(page, "Add provider").click();
    const dialog = page.getByRole("dialog");
    await expect(dialog).toContainText(`${gateway.url}/api/sso/callback`);
    const { name, issuer, client_id, client_secret } = provider.registration;
    const typed = { Name: name, Issuer: issuer, "Client ID": client_id, "Client secret": client_secret };
    for (const [label, text] of Object.entries(typed)) await dialog.getByLabel(label, { exact: true }).fill(text);
    await button(dialog, "Add provider").click();
    await expect(dialog.getByRole("alert")).toContainText("Must use https");
    await audit(page, "sso-provider-refused");
    await dialog.getByLabel("Allow a private network").check();
    await button(dialog, "Add provider").click();
    await expect(dialog).toBeHidden();

    await expect(page.getByLabel("Groups that may join")).toBeEmpty();
    await rest("PATCH /sso/settings", { join_groups: ["Set meanwhile"] });
    await button(page, "Save settings").click();
    await button(page, "Start from their version").click();
    await expect(page.getByLabel("Groups that may join")).toHaveValue("Set meanwhile");

    await page.getByLabel("Provider", { exact: true }).selectOption({ label: name });
    await page.getByLabel("Domains that may join").fill("@Staff.example");
    await button(page, "Save settings").click();
    await expect(page.getByLabel("Domains that may join")).toHaveValue("staff.example");
    await button(page, "Create token").click();
    await expect(dialog).toContainText("tgscim_");
    await visit(page, "/settings/sso");
    await expect(button(page, "Revoke token")).toBeVisible();
    await audit(page, "sso-full");

    await visit(page, "/account");
    await button(page, "Link Local provider").click();
    await logInAtProvider("operator");
    await expect(button(page, "Unlink Local provider")).toBeVisible();
    await audit(page, "sso-linked");

    await signInAs("outsider");
    await expect(page.getByRole("main").getByRole("alert")).toContainText("No organization here is open to outsider@");
    await audit(page, "sso-sign-in-refused");

    await signInAs("newcomer");
    await expect(heading(page)).toHaveText("Keys");
    await expect(navigation(page).getByRole("link", { name: "Single sign-on" })).toHaveCount(0);

    // The way back to this request is longer than a cookie.
    const { authorizeUrl } = await startAuthorization(gateway.url, { params: { state: "s".repeat(2000) } });
    await signInAs("newcomer", authorizeUrl);
    await expect(heading(page)).toHaveText("Connect Test app?");
  } finally {
    await provider.stop();
  }
});
