import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "@/server/platform/json";
import { compileCondition } from "./conditions";
import { isAtLeastAsStrict } from "./strictness";

const schema = {
  type: "object",
  properties: {
    amount: {},
    to: {},
    state: {},
    State: {},
    items: { type: "array", items: { properties: { price: {} } } },
  },
};

const over = ["amount", "greater_than", 100];
const prices = ["items[].price", "greater_than", 100];
const outside = ["to", "outside_domains", ["example.com"]];

test.each([
  [over, '{"amount":100}', false],
  [over, '{"amount":100.01}', true],
  [over, '{"amount":100.000000000000000000001}', true],
  [over, '{"amount":1e999}', true],
  [over, '{"amount":"5"}', true],
  [over, '{"amount":[5]}', true],
  [over, '{"amount":null}', true],
  [over, '{"amount":5,"Amount":500}', true],
  [over, '{"amount":5,"amount_cents":50000}', true],
  [over, '{"amount":5,"to":"x"}', false],
  [["amount", "less_than", 0], '{"amount":-1}', true],
  [["amount", "less_than", 0], '{"amount":0}', false],
  [["amount", "equals", 7], '{"amount":7.0}', true],
  [["amount", "equals", 7], '{"amount":"7"}', true],
  [["amount", "equals", 7], '{"amount":8}', false],
  [["state", "one_of", ["closed"]], '{"state":" CLOSED "}', true],
  [["state", "one_of", ["closed"]], '{"state":"open"}', false],
  [["state", "one_of", ["closed"]], '{"state":"open","State":"closed"}', true],
  [["state", "not_one_of", ["open"]], '{"state":"open"}', false],
  [["state", "not_one_of", ["open"]], '{"state":["open","closed"]}', true],
  [["to", "matches", "^prod"], '{"to":["test","prod-1"]}', true],
  [["to", "matches", "^prod"], '{"to":"test"}', false],
  [["to", "matches", "^prod"], '{"to":[["test"]]}', true],
  [outside, '{"to":"A <a@EXAMPLE.com>, b@example.com"}', false],
  [outside, '{"to":"a@example.com, b@other.test"}', true],
  [outside, '{"to":"not an address"}', true],
  [prices, '{"items":[{"price":1},{"price":101}]}', true],
  [prices, '{"items":[{"price":1}]}', false],
  [prices, '{"items":[]}', false],
  [prices, '{"items":{"price":1}}', true],
  [prices, '{"items":[{"price":1,"Price":101}]}', true],
  [["gone", "greater_than", 100], '{"amount":1}', true],
])("%j on %s is %s", ([field, operator, value], args, holds) => {
  for (const if_omitted of [true, false])
    expect(compileCondition(schema, { field, operator, value, if_omitted })(parseJson(args))).toBe(holds);
});

test.each([over, prices, outside])("an omitted %s does as the condition says", (field, operator, value) => {
  for (const if_omitted of [true, false])
    expect(compileCondition(schema, { field, operator, value, if_omitted })({})).toBe(if_omitted);
});

test("a rule that counts as at least as strict matches every call that the other does", () => {
  const small = fc.integer({ min: 0, max: 2 });
  const condition = fc
    .tuple(
      fc.oneof(
        fc.record({ operator: fc.constantFrom("greater_than", "less_than", "equals"), value: small }),
        fc.record({ operator: fc.constantFrom("one_of", "not_one_of"), value: fc.array(small, { minLength: 1 }) }),
      ),
      fc.boolean(),
    )
    .map(([test, if_omitted]) => ({ field: "amount", ...test, if_omitted }));
  const rule = fc
    .array(condition, { minLength: 1, maxLength: 2 })
    .map((conditions) => ({ toolId: "tool", terms: { calls: "all", demand: "confirmation", conditions } }));
  const matches = ({ terms }, args) => terms.conditions.every((one) => compileCondition(schema, one)(args));
  const calls = [{}, ...[-1, 0, 1, 1.5, 2, 3, "1", null, [0, 1]].map((amount) => ({ amount }))];
  let compared = 0;
  fc.assert(
    fc.property(rule, rule, (actual, required) => {
      expect(isAtLeastAsStrict(actual, actual)).toBe(true);
      if (!isAtLeastAsStrict(actual, required)) return;
      compared++;
      for (const args of calls) if (matches(required, args)) expect(matches(actual, args)).toBe(true);
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(compared).toBeGreaterThan(50);
});
