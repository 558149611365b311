import { expect, test } from "vitest";
import { readInvitees } from "./read-invitees";

test("a column and a mail's recipients are both read", () => {
  expect(readInvitees(["a@example.com,", '"Team, B" <b@example.com>; 担当者 <c@example.com>;'])).toEqual({
    invitees: [
      { email: "a@example.com" },
      { email: "b@example.com", name: "Team, B" },
      { email: "c@example.com", name: "担当者" },
    ],
    unreadable: [],
  });
});

test("a line with a mistake is handed back, and none of it is invited", () => {
  const lines = ["a.example.com", "a@example.com b@example.com", "a@example.com, b@"];
  expect(readInvitees(lines)).toEqual({ invitees: [], unreadable: lines });
});
