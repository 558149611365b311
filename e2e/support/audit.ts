import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const looks = [
  { colorScheme: "dark", width: 390 },
  { colorScheme: "light", width: 390, screenshotOnly: true },
  { colorScheme: "dark", width: 1280, screenshotOnly: true },
  { colorScheme: "light", width: 1280 },
] as const;

const screenshotFolder = process.env.TOOLGATE_TEST_SCREENSHOTS;

/** Checks what is on screen in both themes, wide and on a phone. */
export async function audit(page: Page, name: string): Promise<void> {
  await expect(page.locator("h1")).toHaveCount(1);
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const look of looks) {
    if ("screenshotOnly" in look && !screenshotFolder) continue;
    const { colorScheme, width } = look;
    const where = `${name}, ${colorScheme}, ${width} px`;
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await expect(page.locator("html")).toHaveClass(colorScheme);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), where).toBeLessThanOrEqual(width);
    if (screenshotFolder) await page.screenshot({ path: `${screenshotFolder}/${name}-${colorScheme}-${width}.png` });
    if ("screenshotOnly" in look) continue;
    // Legacy mode skips a second page that only merges the results of frames, and there are none.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    const { violations } = await axe.analyze();
    expect
      .soft(
        violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
        where,
      )
      .toEqual([]);
  }
}
