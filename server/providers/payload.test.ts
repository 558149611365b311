import { expect, test } from "vitest";
import { readPayload } from "./payload";

const opened = "[".repeat(200);
const closed = "]".repeat(200);

test("only real JSON is refused for its nesting", () => {
  for (const text of [opened, `${opened}a${closed}`, `1 ${"\x1b[32mok ".repeat(200)}[done]`])
    expect(readPayload(text)).toBe(text);
  expect(() => readPayload(`${opened}${closed}\n`)).toThrow("nested more than 128");
});
