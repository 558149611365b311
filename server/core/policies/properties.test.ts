import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { ToolgateError } from "@/server/platform/errors";
import { compileArgumentCheck } from "@/server/platform/json-schema/validator";
import { newParsingBudget } from "@/server/platform/addresses";
import { domainsIn } from "./domains";
import { effectivePolicies, findUnenforced } from "./effective-policies";
import { compileEnforcer } from "./enforce";
import { reflectSchema } from "./reflect-schema";

vi.setConfig({ testTimeout: 30_000 });

const text = { type: "string" };
const schema = {
  type: "object",
  properties: {
    name: text,
    alias: { $ref: "#/properties/name" },
    size: { type: ["integer", "null"] },
    tags: { type: "array", items: text },
    any: {},
    box: { anyOf: [{ $ref: "#/$defs/Box" }, { type: "null" }] },
    boxes: { type: "array", items: { $ref: "#/$defs/Box" } },
  },
  required: ["name"],
  $defs: { Box: { type: "object", properties: { id: text, size: { type: "integer" } }, required: ["id"] } },
};
const checkSchema = compileArgumentCheck(schema);

const word = fc.constantFrom("a", "b", "ab", "");
const size = fc.integer({ min: 0, max: 3 });
const words = fc.uniqueArray(word, { minLength: 1, maxLength: 3 });
const rule = (fields, types, value) =>
  fc.record({ field: fc.constantFrom(...fields), type: fc.constantFrom(...types), value: fc.record(value) });
const texts = ["name", "any", "box.id", "boxes[].id"];
const constraint = fc.oneof(
  rule([...texts, "tags"], ["allowlist", "denylist"], { values: words }),
  rule([...texts, "tags"], ["pattern"], { value: fc.constantFrom("^a", "b$") }),
  rule([...texts, "tags[]"], ["max_length"], { value: size }),
  rule(["tags", "boxes"], ["max_items"], { value: size }),
  rule(["size", "box.size"], ["range"], { min: size, max: size }),
  rule([...texts, "size", "tags", "box.size"], ["required_override"], {}),
);
const setter = fc.oneof(
  rule(texts, ["forced_value", "default_value"], { value: word }),
  rule(["size", "box.size"], ["forced_value", "default_value"], { value: size }),
);
const override = fc.oneof(
  rule(["name", "tags", "box.id"], ["forced_append", "forced_append"], { value: fc.constantFrom("a", "b") }),
  rule(["name", "box.id"], ["forced_value"], { value: word }),
  rule(["box"], ["forced_value"], { value: fc.record({ id: word }) }),
);

const box = fc.record({ id: word, size }, { requiredKeys: [] });
const args = fc.record(
  {
    name: word,
    alias: word,
    size: fc.option(size),
    tags: fc.array(word, { maxLength: 2 }),
    any: fc.oneof(word, size, words),
    box: fc.option(box),
    boxes: fc.array(box, { maxLength: 2 }),
  },
  { requiredKeys: [] },
);

function effective(organization, member = []) {
  const subject = (policies) => {
    const distinct = new Map(policies.map((policy) => [`${policy.field} ${policy.type}`, policy]));
    return { parameterPolicies: new Map([["tool", [...distinct.values()]]]) };
  };
  return effectivePolicies({ organization: subject(organization), groups: [], member: subject(member) }, "tool");
}

function orRefusal(run) {
  try {
    return run() ?? true;
  } catch (error) {
    if (error instanceof ToolgateError) return undefined;
    throw error;
  }
}

test("the schema shown takes exactly what execution takes", () => {
  const policies = fc.tuple(fc.array(constraint, { maxLength: 3 }), fc.array(setter, { maxLength: 2 }));
  fc.assert(
    fc.property(policies, fc.array(args, { minLength: 40, maxLength: 40 }), ([constraints, setters], calls) => {
      // A value that a constraint refuses can't be saved.
      const unset = constraints.filter(({ field }) => !setters.some((one) => one.field === field));
      const all = effective([...unset, ...setters]);
      const enforce = compileEnforcer(schema, all);
      const checkShown = compileArgumentCheck(reflectSchema(schema, all));
      for (const call of calls) {
        const before = structuredClone(call);
        const final = orRefusal(() => enforce(call));
        expect(call).toEqual(before);
        const runs = final !== undefined && orRefusal(() => checkSchema(final.args)) === true;
        const isShown = orRefusal(() => checkShown(call)) === true;
        // A forced field is gone from the schema, though sending it is forgiven.
        if (isShown || !all.some(({ type }) => type === "forced_value"))
          expect(runs, JSON.stringify(call)).toBe(isShown);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("when nothing is found unenforced, no call ends up with arguments that the required policies would not give", () => {
  const policies = fc.array(fc.oneof(constraint, override), { maxLength: 2 });
  let compared = 0;
  fc.assert(
    fc.property(policies, policies, policies, fc.array(args, { maxLength: 8 }), (base, higher, lower, calls) => {
      const [required, actual] = [effective(base), effective(higher, [...base, ...lower])];
      if (required.length === 0 || findUnenforced(required, actual)) return;
      for (const call of calls) {
        const final = orRefusal(() => compileEnforcer(schema, actual)(call))?.args;
        if (!final) continue;
        compared++;
        expect(compileEnforcer(schema, required)(final).args).toEqual(final);
      }
    }),
    { seed: 1, numRuns: 1500 },
  );
  expect(compared).toBeGreaterThan(300);
});

test.each([
  ["allowlist", { values: ["a", "b"] }, { values: ["a"] }],
  ["denylist", { values: ["a"] }, { values: ["A", "b"] }],
  ["domain_allowlist", { values: ["*.example.com"] }, { values: ["a.example.com", "*.b.example.com"] }],
  ["range", { max: 5 }, { min: 1, max: 5 }],
  ["max_length", { value: 5 }, { value: 4 }],
])("a tighter %s stands in for a looser one, and not the reverse", (type, loose, tight) => {
  const [looser, tighter] = [loose, tight].map((value) => [{ field: "name", type, value }]);
  expect(findUnenforced(looser, tighter)).toBeUndefined();
  expect(findUnenforced(tighter, looser)).toBe(tighter[0]);
});

const passes = (value) => domainsIn(value, newParsingBudget())?.every((domain) => domain === "example.com") ?? false;

test("no trick in an address list or URL gets a foreign domain through", () => {
  const pieces = ["a", "example.com", "a@example.com", "<a@example.com>", "evil.test", "@evil.test", "b@evil.test"];
  const glue = ["https://", "https://example.com", "mailto:", ...'@,;:<>()"\\/?#%!. \n\t＠'];
  const tricks = fc.array(fc.constantFrom(...pieces, ...pieces, ...glue), { maxLength: 6 }).map((all) => all.join(""));
  let passed = 0;
  fc.assert(
    fc.property(tricks, (value) => {
      if (!passes(value)) return;
      passed++;
      // As the simplest mail and URL parsers would read it.
      expect(value.normalize("NFKC")).not.toMatch(/[@%]evil\.test(?![^/]*@example\.com)|evil\.test!.*@|[\n\\]/);
      if (URL.canParse(value.trim()))
        expect(["example.com", "example.com.", ""]).toContain(new URL(value.trim()).hostname);
    }),
    { seed: 1, numRuns: 20_000 },
  );
  expect(passed).toBeGreaterThan(300);
});

test.each([
  ["https://user:pass@EXAMPLE.com:8443/@handle/pkg@1.2.3?q=1", true],
  ["https://example.com/a, https://example.com./b", true],
  ["Team: a@example.com, b@example.com;", true],
  ['"a@example.com" <a@example.com>', true],
  ["https://example.com@evil.test", false],
  ["https://example.com\\@evil.test", false],
  ["https://example.com/,https://evil.test", false],
  ["https://example.com/@evil.test", false],
  ["javascript://example.com/%0aalert(1)", false],
  ["mailto:a@example.com?bcc=b@evil.test", false],
  ['"a@example.com" <b@evil.test>', false],
  ['"b@evil.test"@example.com', false],
  ["evil.test/a@example.com", false],
  ["a@example.com\r\nBcc: b@evil.test", false],
  ["a@exаmple.com", false],
])("%j passes: %s", (value, expected) => {
  expect(passes(value)).toBe(expected);
});

test("long hostile input is refused quickly", () => {
  const startedMs = performance.now();
  for (const unit of ["(", "a ", '"', "a.", "<", "a:", "()", "https://"])
    for (const count of [200, 900, 1_000_000]) expect(passes(`${unit.repeat(count)}@`)).toBe(false);
  expect(performance.now() - startedMs).toBeLessThan(3000);
});

test("a tool that lost a guarded field takes no call", () => {
  const enforce = compileEnforcer(schema, [{ field: "gone", type: "max_length", value: { value: 1 } }]);
  expect(() => enforce({ name: "a" })).toThrow("no longer among the tool's arguments");
});

test("a look-alike of the address to add does not count as it", () => {
  const add = (field) => ({ field, type: "forced_append", value: { value: "keep@example.com" } });
  const lookAlike = "\u212Aeep@example.com";
  expect(compileEnforcer(schema, [add("name"), add("tags")])({ name: lookAlike, tags: [lookAlike] }).args).toEqual({
    name: `${lookAlike}, keep@example.com`,
    tags: [lookAlike, "keep@example.com"],
  });
});

test("a pattern judges each address by itself when a policy adds one", () => {
  const guard = (pattern) => [
    { field: "name", type: "forced_append", value: { value: "audit@example.com" } },
    { field: "name", type: "pattern", value: { value: pattern } },
  ];
  const whole = compileEnforcer(schema, guard("^[a-z]+@example[.]com$"));
  expect(whole({ name: "a@example.com" }).args).toEqual({ name: "a@example.com, audit@example.com" });
  expect(() => compileEnforcer(schema, guard("@example[.]com$"))({ name: "a@other.test" })).toThrow("pattern");
});

test("a denied address is found in a list with a full-width @", () => {
  const enforce = compileEnforcer(schema, [{ field: "name", type: "denylist", value: { values: ["a@example.com"] } }]);
  expect(() => enforce({ name: "Name <a\uff20example.com>" })).toThrow("denylist");
});
