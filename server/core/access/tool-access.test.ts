import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesAction } from "./action-statements";
import { decideAccess } from "./tool-access";

const tool = { id: "tool", name: "notes_list" };
const rules = (entries = {}) => ({ name: "A group", accessRules: new Map(Object.entries(entries)) });

function decide({ organization, groups = [], member, role = "member", status = "active", key, service }) {
  const facts = {
    organization: rules(organization),
    groups: groups.map(rules),
    member: { ...rules(member), role, status },
    key,
  };
  const { allowed, rule } = decideAccess(
    facts,
    { id: "service", name: "notes", enabled: true, defaultAccess: "admins", ...service },
    tool,
  );
  return `${allowed ? "allowed" : "denied"} by ${rule}`;
}

test.each([
  [{ status: "suspended", role: "owner" }, "denied by suspended"],
  [{ organization: { tool: false }, member: { tool: true }, role: "owner" }, "denied by organization"],
  [{ organization: { service: false }, member: { tool: true } }, "denied by organization"],
  [{ service: { enabled: false }, role: "owner" }, "denied by organization"],
  [{ key: { allowedTools: new Set() }, member: { tool: true } }, "denied by key"],
  [{ member: { tool: true, service: false } }, "allowed by member_tool"],
  [{ member: { service: true }, groups: [{ tool: false }] }, "allowed by member_service"],
  [{ groups: [{ service: false }, { tool: true }] }, "allowed by group_tool"],
  [{ groups: [{ tool: true }, { tool: false }] }, "denied by group_tool"],
  [{ groups: [{ service: true }, { service: false }], role: "admin" }, "denied by group_service"],
  [{ role: "admin" }, "allowed by role_default"],
  [{ service: { defaultAccess: "everyone" } }, "allowed by role_default"],
  [{}, "denied by role_default"],
])("%j is %s", (facts, verdict) => {
  expect(decide(facts)).toBe(verdict);
});

const someRules = fc.record({ tool: fc.boolean(), service: fc.boolean() }, { requiredKeys: [] });
const someFacts = fc.record({
  member: someRules,
  groups: fc.array(someRules, { maxLength: 3 }),
  role: fc.constantFrom("member", "admin"),
});

test("a key never widens its member's access, and the order of groups never matters", () => {
  const names = (name) =>
    fc.option(
      fc.subarray([name, "other"]).map((list) => new Set(list)),
      { nil: undefined },
    );
  fc.assert(
    fc.property(
      someFacts,
      fc.record({ allowedServices: names("notes"), allowedTools: names(tool.name) }),
      (facts, key) => {
        expect([decide(facts), "denied by key"]).toContain(decide({ ...facts, key }));
        expect(decide({ ...facts, groups: facts.groups.toReversed() })).toBe(decide(facts));
      },
    ),
    { seed: 1 },
  );
});

test("a wildcard in an action means what it does in a shell", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[abB*]{0,6}$/), fc.stringMatching(/^[aAb]{0,6}$/), (pattern, action) => {
      expect(matchesAction(pattern, action)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`, "i").test(action));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
