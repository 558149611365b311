import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { paging } from "./inputs";

export interface Page {
  limit: number;
  cursor?: string;
}

export const pageFields = (usual: number, most: number) => ({
  ...paging,
  limit: z.int().min(1).max(most).default(usual),
});

/** For an upstream with no cursors of its own, the cursor counts the rows before the page. */
export function offsetOf({ cursor = "0" }: Page): number {
  if (!/^\d{1,9}$/.test(cursor)) throw invalidArgument("cursor", "must be the `next_cursor` that this tool gave");
  return Number(cursor);
}

/** From 0, for an upstream that numbers its pages. */
export function pageNumberOf(page: Page): number {
  const number = offsetOf(page) / page.limit;
  if (!Number.isInteger(number)) throw invalidArgument("limit", "must be the same as for the page before");
  return number;
}

export const cursorAfter = (page: Page, hasMore: boolean) => (hasMore ? String(offsetOf(page) + page.limit) : null);

export function slicePage<Row>(all: Row[], page: Page): { rows: Row[]; next_cursor: string | null } {
  const [start, end] = [offsetOf(page), offsetOf(page) + page.limit];
  return { rows: all.slice(start, end), next_cursor: cursorAfter(page, end < all.length) };
}
