import { expect, type Locator, type Page } from "@playwright/test";

export const button = (scope: Page | Locator, name: string) => scope.getByRole("button", { name, exact: true });

export const heading = (page: Page) => page.getByRole("heading", { level: 1 });

export const rowsOf = (page: Page, table: string) => page.getByRole("table", { name: table }).locator("tbody tr");

export const navigation = (page: Page) => page.getByRole("navigation", { name: "Main" });

/** The value beside a label in a peek panel. */
export const fact = (scope: Locator, label: string) => scope.locator(`dt:text-is("${label}") + dd`);

/** Types into an open picker, and waits for the answer: the earlier options would move under a click. */
export async function searchOptions(scope: Page | Locator, text: string): Promise<Locator> {
  const search = scope.getByRole("dialog", { name: "Choose from the" });
  await search.getByRole("combobox").fill(text);
  await expect(search.getByRole("listbox")).toHaveAttribute("aria-busy", "false");
  return search;
}

/** Opens a picker by its button, and chooses the option that starts with `option`. */
export async function pick(scope: Page | Locator, picker: string, option: string): Promise<void> {
  await scope.getByRole("button", { name: picker }).click();
  const search = await searchOptions(scope, option);
  await search.getByRole("option", { name: new RegExp(`^${option}`) }).click();
}

export const override = (page: Page, target: string, choice: string) =>
  page.getByLabel(`Override for ${target}`, { exact: true }).getByRole("radio", { name: choice });
