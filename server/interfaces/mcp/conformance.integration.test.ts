import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { fixtureServices } from "@/test/support/conformance/fixtures";
import { checksNotApplying, notApplying, passing } from "@/test/support/conformance/judgments";
import { runConformanceSuite } from "@/test/support/conformance/run-suite";
import { startScene } from "@/test/support/scene";

const { url, addService, addAgent } = await startScene();
const agent = await addAgent({ rate_limit_per_minute: 100_000 });
for (const [name, tools] of Object.entries(fixtureServices)) await addService({ name }, { tools });
const { body } = await agent.rest("POST /skills", { name: "baking", description: "Bake bread.", body: "Knead." });
await agent.rest(`PUT /skills/${body.skill_id}/file`, { path: "notes/rye.md", content: "Rye needs longer." });

const checksOf = await runConformanceSuite(url, "?expose=test,json&schemas=full", agent.api_key);
const excused = Object.values(notApplying).flatMap(({ scenarios }) => scenarios);
const excusedChecks = Object.values(checksNotApplying).flat();
const ran = (scenarios) => scenarios.filter((scenario) => checksOf.has(scenario));

function faultsOf(scenario) {
  const checks = checksOf.get(scenario);
  const faults = checks
    .filter(({ id, status }) => ["FAILURE", "WARNING"].includes(status) && !excusedChecks.includes(id))
    .map(({ id, errorMessage }) => `${id}: ${errorMessage}`);
  return checks.some(({ status }) => status === "SUCCESS") ? faults : [...faults, "No check succeeded."];
}

test("the official suite ran, and each of its scenarios has been judged", () => {
  expect(ran(passing)).toContain("tools-call-with-progress");
  expect([...checksOf.keys()].filter((name) => !passing.includes(name) && !excused.includes(name))).toEqual([]);
});

test.each(ran(passing))("%s passes", (scenario) => {
  expect(faultsOf(scenario)).toEqual([]);
});

test("what is said not to apply fails for the reason given, and is in the docs", async () => {
  for (const { failsWith, scenarios } of Object.values(notApplying))
    for (const scenario of ran(scenarios)) expect(faultsOf(scenario)[0], scenario).toMatch(failsWith);
  const page = await readFile(new URL("../../../docs/mcp.md", import.meta.url), "utf8");
  const isInDocs = (name) => page.includes(`\`${name.replace(/^tasks-.*/, "tasks-*")}\``);
  expect([...excused, ...excusedChecks].filter((name) => !isInDocs(name))).toEqual([]);
});
