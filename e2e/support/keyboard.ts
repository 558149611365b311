import { expect, type Locator, type Page } from "@playwright/test";

/** Runs in the page. It notes where Tab stops, and then names what a keyboard could not use. */
function watchFocus(root: Element) {
  const controls = "a[href], button, input, select, textarea, summary, [contenteditable=true], [tabindex='0']";
  // One stop leads into each of these, and arrow keys move within it.
  const composites = "[role=tablist], [role=radiogroup], [role=tree], [role=toolbar], [role=group][tabindex]";
  const shown = (selector: string) =>
    [...root.querySelectorAll<HTMLElement>(selector)].filter((one) =>
      one.checkVisibility({ visibilityProperty: true }),
    );
  const describe = (element: Element) => element.outerHTML.replace(/ class="[^"]*"/g, "").slice(0, 160);
  const expected = shown(controls).filter((one) => !one.matches(":disabled"));
  const stops = new Set<Element>();
  const problems: string[] = [];

  function showsFocus(element: Element): boolean {
    const marked = document.getElementById(element.getAttribute("aria-activedescendant") ?? "") ?? element;
    const { outlineStyle, outlineWidth } = getComputedStyle(marked);
    const { width, height } = element.getBoundingClientRect();
    // A caret shows it too, and the browser draws the focus of a date's parts.
    const hasOwnSign = element.matches("[contenteditable=true], [type=datetime-local], [role=combobox]");
    return width > 1 && height > 1 && (hasOwnSign || (outlineStyle !== "none" && parseFloat(outlineWidth) > 0));
  }

  function isReached(control: HTMLElement): boolean {
    // Another radio of its group stands for it, and so does another link to the same place.
    const shared = control.matches("[type=radio]") ? "name" : control.matches("a[tabindex='-1']") && "href";
    const standsIn = (stop: Element) => shared && stop.getAttribute(shared) === control.getAttribute(shared);
    const composite = control.closest(composites);
    return stops.has(control) || [...stops].some((stop) => composite?.contains(stop) || standsIn(stop));
  }

  return {
    // A date has a stop for each of its parts.
    mostPresses: expected.length * 2 + 40,
    note(): "left" | "editor" | "control" {
      const focused = document.activeElement;
      if (!focused || focused === document.body || !root.contains(focused)) return "left";
      // A dialog's focus goes round.
      if (root.matches("[role=dialog]") && stops.size > 1 && focused === [...stops][0]) return "left";
      if (!stops.has(focused) && !showsFocus(focused)) problems.push(`No visible focus: ${describe(focused)}`);
      stops.add(focused);
      return focused.matches(".cm-content") ? "editor" : "control";
    },
    problems(): string[] {
      // A live list drops rows meanwhile.
      const missed = expected.filter((one) => one.isConnected && !isReached(one));
      const forMouseOnly = shown("*").filter(
        (one) =>
          getComputedStyle(one).cursor === "pointer" &&
          getComputedStyle(one.parentElement!).cursor !== "pointer" &&
          !one.closest(`${controls}, ${composites}`) &&
          !one.querySelector(controls),
      );
      return [
        ...problems,
        ...missed.map((one) => `Not reached: ${describe(one)}`),
        ...forMouseOnly.map((one) => `For a mouse only: ${describe(one)}`),
      ];
    },
  };
}

/** From the present focus, Tab must stop visibly at each control of `scope`, and then leave it or go round. */
export async function findKeyboardProblems(scope: Locator): Promise<string[]> {
  const { keyboard } = scope.page();
  const watcher = await scope.evaluateHandle(watchFocus);
  let pressesLeft = await watcher.evaluate(({ mostPresses }) => mostPresses);
  let at;
  do {
    // As the editor's own hint says.
    if (at === "editor") await keyboard.press("Escape");
    await keyboard.press("Tab");
    at = await watcher.evaluate(({ note }) => note());
  } while (at !== "left" && --pressesLeft > 0);
  return [...(await watcher.evaluate(({ problems }) => problems())), ...(at === "left" ? [] : ["Tab is trapped"])];
}

export async function tabThrough(scope: Locator, name: string): Promise<void> {
  expect.soft(await findKeyboardProblems(scope), name).toEqual([]);
}

/** For a page that has just loaded. */
export async function auditKeyboard(page: Page, name: string): Promise<void> {
  const skipLink = page.getByRole("link", { name: "Skip to content" });
  if ((await skipLink.count()) > 0) {
    await page.keyboard.press("Tab");
    await expect(skipLink, name).toBeFocused();
    await expect(skipLink, name).toBeInViewport();
    await page.keyboard.press("Enter");
  } else {
    // A form takes the focus at once, so the walk first goes back to before the page.
    const focused = page.locator("main :focus");
    for (let left = 20; left > 0 && (await focused.count()) > 0; left--) await page.keyboard.press("Shift+Tab");
  }
  const main = page.getByRole("main");
  await tabThrough(main, name);

  const opener = main.locator("[aria-haspopup]:visible").first();
  if ((await opener.count()) > 0) await expectRoundTrip(opener, page.locator("[role=menu], [role=dialog]"));
}

/** Enter on `opener` must move the focus into `popup`, and Escape must close that and give the focus back. */
export async function expectRoundTrip(opener: Locator, popup: Locator, whileOpen?: () => Promise<void>) {
  // Under a dialog, roles are hidden.
  const element = (await opener.elementHandle())!;
  await element.press("Enter");
  await expect(popup.and(popup.page().locator(":focus-within"))).toBeVisible();
  await whileOpen?.();
  await popup.page().keyboard.press("Escape");
  await expect(popup).toHaveCount(0);
  await expect.poll(() => element.evaluate((one) => one === document.activeElement)).toBe(true);
}

/** Presses Tab until `target` has the focus. */
export async function tabTo(target: Locator): Promise<void> {
  const hasFocus = () => target.evaluate((element) => element === document.activeElement);
  for (let left = 100; left > 0 && !(await hasFocus()); left--) await target.page().keyboard.press("Tab");
  await expect(target).toBeFocused();
}
