import { organizationIdOf } from "@/test/support/records";
import { waitUntilPacked, writeHistory } from "../analytics/history";
import { unthrottled, type Site } from "../analytics/site";
import { size as fileSize, subjectsOf, times } from "../configuration/large-file";
import { stopProcesses } from "../processes";
import { generateApi } from "../search/documents";
import { largeOrganization } from "../targets/large-organization";

const large = {
  ...fileSize,
  rulesPerAgent: largeOrganization.rulesPerMember,
  records: 1_000_000,
  skills: 1000,
  workflows: 500,
  actionPolicies: 100,
};

/** Each agent has a key and a connection of its own, and each workflow has run once. */
export const sizes = {
  small: {
    ...{ services: 2, toolsEach: 50, people: 45, agents: 5, groups: 3 },
    ...{ rulesPerAgent: 10, records: 1000, skills: 10, workflows: 5, actionPolicies: 2 },
  },
  large,
};

export type Size = typeof large;

/** What an instance holds, for drawing inputs from. */
export interface Population {
  tools: { toolName: string; service: string }[];
  agents: { user_id: string; key_id: string; api_key: string }[];
  groupIds: string[];
}

/** Every tool takes `id` and `message`, so that one policy or call suits them all. */
function describeApi(seed: number, operations: number): string {
  const api = JSON.parse(generateApi(seed, operations)) as { paths: Record<string, { get: { parameters: object[] } }> };
  for (const { get } of Object.values(api.paths))
    get.parameters.push(...["id", "message"].map((name) => ({ name, in: "query", schema: { type: "string" } })));
  return JSON.stringify(api);
}

const rowsOf = async <Row>(site: Site, sql: string) => (await site.query(sql)) as Row[];

async function addTools(site: Site, { services, toolsEach }: Size, url: string): Promise<Population["tools"]> {
  for (let number = 0; number < services; number++) {
    await site.post("/services", {
      ...{ name: `api${number}`, kind: "openapi", spec: describeApi(number, toolsEach), url },
      ...{ allow_private_network: true, default_access: "everyone" },
    });
  }
  return rowsOf(
    site,
    `SELECT t."name" AS "toolName", s."name" AS "service" FROM "Tool" t JOIN "Service" s ON s."id" = t."serviceId"
     WHERE s."name" LIKE 'api%' ORDER BY substr(t."name", -6), t."name"`,
  );
}

/** By a configuration file, which takes a fraction of the time of a request for each. */
async function addMembers(site: Site, size: Size, tools: string[]): Promise<void> {
  const file = subjectsOf(tools, size);
  const half = size.rulesPerAgent / 2;
  const ruled = (from: number) => times(half, (at) => tools[(from + at) % tools.length]);
  const agents = file.agents.map((agent, index) => ({
    ...agent,
    allow_tools: ruled(index * size.rulesPerAgent),
    deny_tools: ruled(index * size.rulesPerAgent + half),
  }));
  const yaml = JSON.stringify({ ...file, agents });
  const { plan_id } = await site.post<{ plan_id: string }>("/configuration/plan", { yaml });
  await site.post("/configuration/apply", { yaml, plan_id });
}

async function equipAgents(site: Site, { services }: Size): Promise<Population["agents"]> {
  const agents: Population["agents"] = [];
  const members = await rowsOf<{ id: string }>(
    site,
    `SELECT "id" FROM "Member" WHERE "kind" = 'agent' ORDER BY "name"`,
  );
  for (const { id: user_id } of members) {
    const key = { name: "Work", user_id, require_confirmation: false, ...unthrottled };
    const { key_id, api_key } = await site.post<{ key_id: string; api_key: string }>("/keys", key);
    const credential = { type: "bearer", token: `token-of-${user_id}` };
    await site.post("/connections", { service: `api${agents.length % services}`, user_id, credential });
    agents.push({ user_id, key_id, api_key });
  }
  return agents;
}

async function addLibrary(site: Site, size: Size, tools: string[]): Promise<void> {
  const subjectOf = (index: number) => (tools[index % tools.length] as string).replaceAll("_", " ");
  for (let index = 0; index < size.skills; index++) {
    const description = `How to ${subjectOf(index)}.`;
    const body = `${description}\n\n`.repeat(40);
    await site.post("/skills", { name: `skill-${index}`, description, body, visibility: "internal" });
  }
  for (let index = 0; index < size.workflows; index++) {
    const steps = times(3, (at) => ({
      tool_name: tools[(index + at) % tools.length],
      arguments: { message: "hello" },
    }));
    const workflow = { name: `Workflow ${index}`, description: subjectOf(index), steps };
    const { workflow_id } = await site.post<{ workflow_id: string }>("/workflows", workflow);
    await site.post("/workflows/execute", { workflow_id });
  }
  for (let index = 0; index < size.actionPolicies; index++)
    await site.post("/policies", {
      name: `Policy ${index}`,
      statements: [{ effect: "allow", actions: ["audit:Read"] }],
    });
}

/** Fills a new site through the REST API, but for its records, which are written by SQL and then packed. */
export async function populate(site: Site, size: Size, apiUrl: string): Promise<Population> {
  const step = (what: string) => console.error(`  ${what}…`);
  await site.create();
  await site.start();
  await site.takeFreeKey();
  step("Tools");
  const tools = await addTools(site, size, apiUrl);
  const names = tools.map(({ toolName }) => toolName);
  step("Members");
  await addMembers(site, size, names);
  step("Keys and connections");
  const agents = await equipAgents(site, size);
  step("Skills and workflows");
  await addLibrary(site, size, names);
  await stopProcesses();

  step("Records");
  const people = await rowsOf<{ id: string }>(site, `SELECT "id" FROM "Member" WHERE "kind" = 'person' ORDER BY "id"`);
  const members = [
    ...agents.map(({ user_id, key_id }) => ({ memberId: user_id, keyIds: [key_id] })),
    ...people.map(({ id }) => ({ memberId: id, keyIds: [] })),
  ];
  site.notes.organizationId = await organizationIdOf(site);
  await writeHistory(site, { members, tools });
  await site.start();
  await waitUntilPacked(site);
  await stopProcesses();
  const groups = await rowsOf<{ id: string }>(site, `SELECT "id" FROM "Group" ORDER BY "name"`);
  return { tools, agents, groupIds: groups.map(({ id }) => id) };
}
