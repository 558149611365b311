import { expect, test } from "vitest";
import { returnPath } from "./sign-in-path";

test.each(["//other.example", "/\\other.example", "/.//other.example", "javascript:void 0", "blob:http://localhost/"])(
  "a sign-in never returns to %s",
  (next) => expect(returnPath(next)).toBe("/"),
);

test("a sign-in returns to a page of this site, with its query", () => {
  expect(returnPath("/device?user_code=BBBB-BBBB")).toBe("/device?user_code=BBBB-BBBB");
});
