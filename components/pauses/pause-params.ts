import { parseAsString, parseAsStringLiteral } from "nuqs/server";
import { pageParam } from "@/components/api/paging";

/** One query serves the banner and every button and badge. */
export const pausesInput = { limit: 200 };

/** Few, so that the list of what is paused stays near. */
export const targetsInPage = 10;

export const targetTypes = ["agent", "key", "connection"] as const;

export const stopParams = {
  type: parseAsStringLiteral(targetTypes).withDefault("agent"),
  q: parseAsString.withDefault(""),
  page: pageParam,
};

export function targetListInput({ type, q, page }: { type: (typeof targetTypes)[number]; q: string; page: number }) {
  return { type, query: q, limit: targetsInPage, offset: (page - 1) * targetsInPage };
}
