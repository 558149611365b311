import { beforeEach, expect, onTestFinished, test } from "vitest";
import { restClient, type RestClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";

const { gateway, admin, created, addService, addAgent } = await startScene();
const twin = { description: "Measure the kiln temperature.", readOnly: true };
const tools = [
  { name: "alpha", ...twin },
  { name: "bravo", ...twin },
  { name: "delta", ...twin, run: () => ({ ...textResult("Too hot"), isError: true }) },
  {
    name: "stack",
    description: "Stack pots on shelves, in rows, by size and by glaze, near the kiln.",
    readOnly: true,
  },
];
await addService({ name: "shop" }, { tools });
const [agent, other] = [await addAgent(), await addAgent()];

const query = "measure kiln temperature";
const search = async (rest: RestClient, text = query): Promise<string[]> =>
  (await rest(`GET /tools/search?query=${encodeURIComponent(text)}`)).body.tools.map(
    ({ name }: { name: string }) => name,
  );
const first = async (text = query, rest = other.rest) => (await search(rest, text))[0];
const learned = async (rest = admin) => (await rest("GET /search/learning")).body;

async function teach(tool: string, by = agent) {
  await search(by.rest);
  await by.run(tool);
}

beforeEach(() => created("DELETE /search/learning", undefined));

test("a search and a successful call nudge that tool for like queries, until it is forgotten", async () => {
  expect(await first()).toBe("shop_alpha");
  await teach("shop_bravo");
  expect(await first()).toBe("shop_bravo");
  expect(await first("Measuring the kiln")).toBe("shop_bravo");
  expect(await first("temperature")).toBe("shop_alpha");
  expect(await learned()).toMatchObject({ enabled: true, lessons: 1, tools: 1, members: 1 });
  expect(JSON.stringify(await gateway.storage.query(`SELECT * FROM "SearchLesson"`))).not.toContain("kiln");

  expect(await created("DELETE /search/learning", undefined)).toMatchObject({ lessons: 0, last_learned_at: null });
  expect(await first()).toBe("shop_alpha");
});

test("a few rounds by one agent lift a tool that fits a little less", async () => {
  const near = [
    { name: "archive_parcel", description: "Archive a parcel.", readOnly: true },
    {
      name: "archive_parcel_v2",
      description: "Archive a parcel (new version).",
      readOnly: true,
    },
  ];
  await addService({ name: "depot" }, { tools: near });
  expect(await first("archive a parcel")).toBe("depot_archive_parcel");
  for (let round = 0; round < 3; round++) {
    await search(agent.rest, "archive a parcel");
    await agent.run("depot_archive_parcel_v2");
  }
  expect(await first("archive a parcel")).toBe("depot_archive_parcel_v2");
});

test("a failed call, or another caller's, teaches nothing", async () => {
  await teach("shop_delta");
  await (await addAgent()).run("shop_bravo");
  expect((await learned()).lessons).toBe(0);
});

test("a nudge passes no exact name and no clearly better match, and shows no hidden tool", async () => {
  for (let round = 0; round < 5; round++)
    for (const by of [agent, other]) {
      await teach("shop_stack", by);
      await search(by.rest, "shop_alpha");
      await by.run("shop_bravo");
    }
  expect((await search(other.rest)).at(-1)).toBe("shop_stack");
  expect(await first("shop_alpha")).toBe("shop_alpha");
  const denied = await addAgent();
  await created(`PUT /users/${denied.user_id}/tools/shop_stack`, { enabled: false });
  expect(await search(denied.rest)).not.toContain("shop_stack");
});

test("while it is off, nothing is learned and nothing is nudged", async () => {
  await teach("shop_bravo");
  await created("PATCH /search/learning", { enabled: false });
  await teach("shop_alpha");
  expect(await first()).toBe("shop_alpha");
  expect(await created("PATCH /search/learning", { enabled: true })).toMatchObject({ enabled: true, lessons: 1 });
  expect(await first()).toBe("shop_bravo");
});

test.runIf(onPostgres)("the search and the call may reach different replicas", async () => {
  const replica = await startGateway({ storage: gateway.storage });
  onTestFinished(() => replica.stop());
  const newcomer = await addAgent();
  await search(newcomer.rest);
  const callThere = () => restClient(replica.url, newcomer.api_key)("POST /tools/call/shop_bravo", {});
  await expect.poll(() => callThere().then(() => first()), { timeout: 20_000 }).toBe("shop_bravo");

  await created("DELETE /search/learning", undefined);
  await expect.poll(() => first(query, restClient(replica.url)), { timeout: 20_000 }).toBe("shop_alpha");
  expect((await learned(restClient(replica.url))).lessons).toBe(0);
});

test("lessons outlive a restart", async () => {
  await teach("shop_bravo");
  await gateway.kill();
  const restarted = await startGateway({ storage: gateway.storage });
  onTestFinished(() => restarted.stop());
  expect(await first(query, restClient(restarted.url))).toBe("shop_bravo");
});
