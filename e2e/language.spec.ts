import { expect, type Page } from "@playwright/test";
import { audit } from "./support/audit";
import { test, untilInteractive, visit } from "./support/fixtures";
import { button, heading } from "./support/locators";

const japanese = /日本語.*model-made/;
const expectLanguage = (page: Page, locale: string) => expect(page.locator("html")).toHaveAttribute("lang", locale);

/** The responses that hold the catalog, by a sentence that these pages don't show. */
function watchForCatalog(page: Page): () => Promise<string[]> {
  const found: Promise<string[]>[] = [];
  page.on("requestfinished", (request) => {
    const text = request.response().then((response) => response?.text());
    found.push(
      text.then(
        (body) => (body?.includes("これはすべてサンプルデータです") ? [request.resourceType()] : []),
        () => [],
      ),
    );
  });
  return async () => (await Promise.all(found)).flat();
}

test("a chosen language lasts, and its catalog is fetched once, by its readers only", async ({ dashboard: page }) => {
  const catalogs = watchForCatalog(page);
  await visit(page, "/keys");
  await expectLanguage(page, "en");
  expect(await catalogs()).toEqual([]);

  await page.getByRole("button", { name: "Account menu" }).click();
  await page.getByRole("menuitemradio", { name: japanese }).click();
  await expect(heading(page)).toHaveText("キー");
  await expect(page).toHaveTitle("キー · Toolgate");
  await expectLanguage(page, "ja");
  await page.getByRole("navigation").getByRole("link", { name: "メンバー" }).click();
  await expect(heading(page)).toHaveText("メンバー");
  expect(await catalogs()).toEqual(["script"]);

  await page.reload();
  await untilInteractive(page);
  await expect(heading(page)).toHaveText("メンバー");
  await audit(page, "japanese");

  await page.keyboard.press("Control+k");
  await page.keyboard.type("english");
  await page.getByRole("option", { name: "English" }).click();
  await expect(heading(page)).toHaveText("Members");
  await expectLanguage(page, "en");
});

test.describe("in a Japanese browser", () => {
  test.use({ locale: "ja-JP" });

  test("the sign-in page is Japanese until English is chosen, and keeps what was typed", async ({ page }) => {
    await visit(page, "/sign-in");
    await expect(heading(page)).toHaveText("Toolgate にサインイン");
    await expectLanguage(page, "ja");
    await expect(page.getByRole("button", { name: japanese })).toHaveAttribute("aria-pressed", "true");

    await page.getByLabel("メールアドレス").fill("someone@example.com");
    await button(page, "English").click();
    await expect(page.getByLabel("Email")).toHaveValue("someone@example.com");
    await page.reload();
    await expect(heading(page)).toHaveText("Sign in to Toolgate");
  });
});

test("the server picks the first language that it has, and passes over an unknown cookie", async ({ request }) => {
  const cases = [
    [{ "accept-language": "fr, ja;q=0.8, en;q=0.5" }, "ja"],
    [{ "accept-language": "en-GB, ja;q=0.9" }, "en"],
    [{ "accept-language": "fr" }, "en"],
    [{ "accept-language": "*" }, "en"],
    [{ "accept-language": "ja", cookie: "toolgate-language=xx" }, "ja"],
  ] as const;
  const pages = await Promise.all(cases.map(async ([headers]) => (await request.get("/sign-in", { headers })).text()));
  expect(pages.map((html) => /<html lang="(\w+)"/.exec(html)?.[1])).toEqual(cases.map(([, locale]) => locale));
});
