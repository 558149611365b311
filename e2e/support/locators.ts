import type { Locator, Page } from "@playwright/test";

export const button = (scope: Page | Locator, name: string) => scope.getByRole("button", { name, exact: true });

export const heading = (page: Page) => page.getByRole("heading", { level: 1 });

export const rowsOf = (page: Page, table: string) => page.getByRole("table", { name: table }).locator("tbody tr");

export const navigation = (page: Page) => page.getByRole("navigation", { name: "Main" });

/** The value beside a label in a peek panel. */
export const fact = (scope: Locator, label: string) => scope.locator(`dt:text-is("${label}") + dd`);
