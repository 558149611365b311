import { expect, test } from "vitest";
import { monthOf } from "@/server/platform/database/months";
import { paceOf } from "./pace";

test.each([
  ["2027-04-01T23:00:00Z", 900, 1000, null],
  ["2027-04-11T00:00:00Z", 0, 1000, { projected_calls: 0, runs_out_at: null }],
  ["2027-04-11T00:00:00Z", 300, 1000, { projected_calls: 900, runs_out_at: null }],
  ["2027-04-11T00:00:00Z", 500, 1000, { projected_calls: 1500, runs_out_at: "2027-04-21T00:00:00.000Z" }],
  ["2027-04-11T00:00:00Z", 1000, 1000, { projected_calls: 3000, runs_out_at: null }],
  ["2027-04-11T00:00:00Z", 500, null, { projected_calls: 1500, runs_out_at: null }],
])("the pace at %s with %i of %s used", (now, used, limit, pace) => {
  expect(paceOf({ used, limit }, monthOf(Date.parse(now)), Date.parse(now))).toEqual(pace);
});
