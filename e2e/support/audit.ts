import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const looks = [
  { colorScheme: "dark", width: 390 },
  { colorScheme: "light", width: 390, layoutOnly: true },
  { colorScheme: "dark", width: 1280, layoutOnly: true },
  { colorScheme: "light", width: 1280 },
] as const;

/** Checks what is on screen in both themes, wide and on a phone. */
export async function audit(page: Page, name: string): Promise<void> {
  await expect(page.locator("h1")).toHaveCount(1);
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const look of looks) {
    const { colorScheme, width } = look;
    const where = `${name}, ${colorScheme}, ${width} px`;
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await expect(page.locator("html")).toHaveClass(colorScheme);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), where).toBeLessThanOrEqual(width);
    if (process.env.TOOLGATE_TEST_SCREENSHOTS) {
      await page.screenshot({ path: `${process.env.TOOLGATE_TEST_SCREENSHOTS}/${name}-${colorScheme}-${width}.png` });
    }
    if ("layoutOnly" in look) continue;
    // Legacy mode skips a second page that only merges the results of frames, and there are none.
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect
      .soft(
        violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
        where,
      )
      .toEqual([]);
  }
}
