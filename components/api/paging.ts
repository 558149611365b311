import { createParser } from "nuqs/server";

export const pageSize = 50;

export const pageParam = createParser({
  parse: (text) => (/^[1-9]\d{0,5}$/.test(text) ? Number(text) : null),
  serialize: String,
})
  .withDefault(1)
  .withOptions({ history: "push", scroll: true });

export function pageInput(page: number) {
  return { limit: pageSize, offset: (page - 1) * pageSize };
}
