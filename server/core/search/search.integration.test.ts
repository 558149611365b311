import fc from "fast-check";
import { expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService, addAgent } = await startScene();
const { organization } = await created("GET /me");

const queryOf = (input) => new URLSearchParams(input).toString();
const search = async (input, rest = admin) => (await rest(`GET /tools/search?${queryOf(input)}`)).body;
const namesIn = ({ tools }) => tools.map(({ name }) => name);
const tool = (name, description, more = {}) => ({ name, description, readOnly: true, ...more });

test("a tool that the caller may not use is in no row and no total, and no page is short", async () => {
  const actions = Array.from({ length: 8 }, (_, n) => tool(`step${n}`, `Polish the quartz ${"well ".repeat(n)}`));
  const services = [await addService({}, { tools: actions }), await addService({}, { tools: actions })];
  const serviceNames = services.map(({ name }) => name);
  const names = serviceNames.flatMap((service) => actions.map(({ name }) => `${service}_${name}`));
  const { group_id } = await created("POST /groups", { name: "Polishers" });
  const deny = (id, denied) =>
    created(`POST /users/${id}/permissions`, {
      operations: names.map((name) => ({ type: "tool", name, enabled: denied.includes(name) ? false : null })),
    });
  const some = fc.subarray(names, { maxLength: 5 });
  const worlds = fc.record({
    denied: fc.tuple(some, some, some),
    key: fc.record(
      { allowed_services: fc.subarray(serviceNames), allowed_tools: fc.subarray(names, { minLength: 8 }) },
      { requiredKeys: [] },
    ),
    limit: fc.integer({ min: 2, max: 7 }),
    named: fc.constantFrom(...names),
  });
  await fc.assert(
    fc.asyncProperty(worlds, async ({ denied, key, limit, named }) => {
      const agent = await addAgent(key);
      await created(`PATCH /groups/${group_id}`, { add_user_ids: [agent.user_id] });
      // Whatever is cached for the agent now must not outlive the rules that follow.
      await search({ query: "quartz" }, agent.rest);
      for (const [index, id] of [organization.organization_id, group_id, agent.user_id].entries())
        await deny(id, denied[index]);
      const allowed = names.filter(
        (name) =>
          !denied.flat().includes(name) &&
          (key.allowed_tools?.includes(name) ?? true) &&
          (key.allowed_services?.includes(name.split("_")[0]) ?? true),
      );

      const seen = [];
      for (let offset = 0; offset <= allowed.length; offset += limit) {
        const page = await search({ query: "quartz", limit, offset }, agent.rest);
        expect([page.total, page.has_more]).toEqual([allowed.length, offset + limit < allowed.length]);
        expect(page.tools).toHaveLength(Math.min(limit, allowed.length - offset));
        seen.push(...namesIn(page));
      }
      expect(seen.toSorted()).toEqual(allowed.toSorted());
      const byName = namesIn(await search({ query: named, limit: 100 }, agent.rest));
      expect(byName[0] === named).toBe(allowed.includes(named));
      const listed = namesIn((await agent.rest("GET /tools?limit=100&ready_only=true")).body);
      expect([...byName, ...listed].filter((name) => names.includes(name) && !allowed.includes(name))).toEqual([]);
    }),
    { seed: 1, numRuns: 15, endOnFailure: true },
  );
}, 60_000);

test("a row says whether it really matches, and the next step says when nothing fits", async () => {
  const tools = [tool("forecast", "Get the weather forecast for a city."), tool("tides", "List a harbour's tides.")];
  const { name: service } = await addService({}, { tools });
  const { call } = await connectMcp(url, (await addAgent({ allowed_services: [service] })).api_key, {
    query: "?prefix=hub",
  });
  const found = await call("search_tools", { query: "weather forecast" });
  expect(found).toMatchObject({ mode: "keyword", next_step: expect.stringContaining("Call hub_execute_tool") });
  expect(found.tools[0]).toMatchObject({ name: `${service}_forecast`, match: "strong", readiness: "ready" });

  const missed = await call("search_tools", { query: "sue a plumber for negligence and perjury in the city" });
  expect(new Set(missed.tools.map(({ match }) => match))).toEqual(new Set(["weak"]));
  expect(missed.next_step).toMatch(/Every match is weak.* hub_list_services/);
  expect((await call("search_tools", { query: "zzzqqq" })).next_step).toContain("Nothing that you may use matches");
  expect((await call("search_tools", { query: "tides", offset: 5 })).next_step).toContain("past the last");
});

test("a tool that needs a credential yields to an equal one, but not to a worse one", async () => {
  const equal = tool("engrave", "Engrave a brass plaque.");
  const { name: locked } = await addService({ name: "a_locked" }, { tools: [equal, tool("gild", "Gild a frame.")] });
  const worse = tool("mount", "Mount a picture, a map or a poster on a wall, with or without a frame.");
  const { name: open } = await addService({ name: "b_opened" }, { tools: [equal, worse] });
  await created(`PUT /services/${locked}/connection-rule`, { rule: "personal" });

  const { tools } = await search({ query: "engrave a plaque" });
  expect(tools.slice(0, 2)).toMatchObject([
    { name: `${open}_engrave`, readiness: "ready" },
    { name: `${locked}_engrave`, readiness: "needs_credential", configuration_url: expect.stringContaining(locked) },
  ]);
  expect(namesIn(await search({ query: "gild a frame" }))[0]).toBe(`${locked}_gild`);
  expect(namesIn(await search({ query: `${locked}_engrave` }))[0]).toBe(`${locked}_engrave`);
  const ready = await search({ query: "engrave", ready_only: true });
  expect([namesIn(ready)[0], ready.total]).toEqual([`${open}_engrave`, ready.tools.length]);
  expect(new Set(ready.tools.map(({ readiness }) => readiness))).toEqual(new Set(["ready"]));
  expect(namesIn(await search({ query: "send an email", limit: 5 }))).toContain("gmail_send_message");
});

test("a connection or a disabled service shows in the next search", async () => {
  const { name: service } = await addService({}, { tools: [tool("knit", "Knit a scarf.")] });
  await created(`PUT /services/${service}/connection-rule`, { rule: "personal" });
  const [agent, other] = [await addAgent(), await addAgent()];
  const finds = async ({ rest }) =>
    namesIn(await search({ query: "knit a scarf", ready_only: true }, rest)).includes(`${service}_knit`);
  const connect = async () =>
    (await agent.rest("POST /credentials", { service, credential_value: "a-key-of-my-own" })).body;
  expect(await finds(agent)).toBe(false);
  const { connection_id } = await connect();
  expect([await finds(agent), await finds(other)]).toEqual([true, false]);
  await agent.rest(`DELETE /connections/${connection_id}`);
  expect(await finds(agent)).toBe(false);
  await connect();
  expect(await finds(agent)).toBe(true);
  await created(`PATCH /services/${service}`, { enabled: false });
  expect(await finds(agent)).toBe(false);
});

test("a deprecated tool says so and yields, and leaves search at its sunset with no further change", async () => {
  const tools = [1, 2].map((n) => tool(`varnish${n}`, "Varnish the canoe."));
  const { name } = await addService({}, { tools });
  const [old, next] = tools.map((one) => `${name}_${one.name}`);
  await created(`PATCH /tools/${old}/settings`, { deprecation_message: `Use ${next}.` });
  expect((await search({ query: "varnish canoe", service: name })).tools).toMatchObject([
    { name: next },
    { name: old, deprecated: true, deprecation_message: `Use ${next}.` },
  ]);
  await created(`PATCH /tools/${old}/settings`, { sunset_date: new Date(Date.now() + 700).toISOString() });
  const total = async () => (await search({ query: "varnish canoe", service: name })).total;
  await expect.poll(total, { timeout: 10_000 }).toBe(1);
});

test("a summary marks the description that it cuts, and the full row has all of it", async () => {
  const description = `Distil lavender. ${"😀".repeat(400)}`;
  const { name: service } = await addService({}, { tools: [tool("distil", description)] });
  await created(`PATCH /tools/${service}_distil/settings`, { tips: "Go slowly." });
  const [summary] = (await search({ query: "lavender" })).tools;
  expect(summary).toMatchObject({ description_truncated: true, tips: "Go slowly." });
  expect(summary.description).toMatch(/^Distil lavender\. (😀){141}…$/u);
  const [full] = (await search({ query: "lavender", detail: "full" })).tools;
  expect([full.description, full.description_truncated]).toEqual([description, undefined]);
  expect((await created(`GET /services/${service}/tools`)).tools[0].description).toBe(description);
  expect((await created(`GET /services/${service}/tools?detail=summary`)).tools[0].description_truncated).toBe(true);
});

test("inline schemas come whole, within 24,000 bytes together", async () => {
  const schemaOf = (bytes) => ({ type: "object", properties: { x: { enum: ["é".repeat(bytes / 2)] } } });
  const sizes = { furnace: 30_000, smelt1: 10_000, smelt2: 10_000, smelt3: 10_000 };
  const tools = Object.entries(sizes).map(([name, size]) =>
    tool(name, "Fire the furnace.", { inputSchema: schemaOf(size) }),
  );
  const { name: service } = await addService({}, { tools });
  async function schemas(schema_limit) {
    // The query is the name of the tool whose schema is too large, which puts it first.
    const found = await search({ query: "furnace", service, schema_limit });
    return found.tools.map(({ name, inputSchema, schemaRef }) => inputSchema ?? schemaRef === name);
  }
  expect(await schemas(5)).toEqual([true, schemaOf(10_000), schemaOf(10_000), true]);
  expect(await schemas(2)).toEqual([true, schemaOf(10_000), true, true]);
});

test("an admin sees what a member would find, without their accounts, and nobody else does", async () => {
  const tools = [tool("weave", "Weave a tapestry."), tool("burn", "Burn a tapestry.")];
  const { name: service } = await addService({}, { tools });
  const [member, other] = [await addAgent(), await addAgent()];
  await created(`PUT /users/${member.user_id}/tools/${service}_burn`, { enabled: false });
  const asMember = `GET /tools?query=tapestry&service=${service}&user_id=${member.user_id}`;
  const seen = await created(asMember);
  expect([namesIn(seen), seen.total]).toEqual([[`${service}_weave`], 1]);
  expect(namesIn(seen)).toEqual(namesIn(await search({ query: "tapestry", service }, member.rest)));
  const { tools: mail } = await created(`GET /tools?service=gmail&user_id=${member.user_id}`);
  expect([mail[0].readiness, mail[0].configuration_url]).toEqual(["needs_credential", undefined]);

  const { name: closed } = await addService({ default_access: "admins" });
  expect((await created(`GET /tools?service=${closed}&user_id=${member.user_id}`)).total).toBe(0);
  expect((await member.rest(`GET /tools?service=${closed}`)).status).toBe(404);

  expect((await other.rest(asMember)).body.error.code).toBe("PERMISSION_DENIED");
  expect((await member.rest(asMember)).status).toBe(200);
  expect((await admin("GET /tools?user_id=nobody")).status).toBe(404);
});

test("with no query, the most called tools come first", async () => {
  const { name: service } = await addService();
  await created(`POST /tools/call/${service}_wait`, { arguments: { ms: 0 } });
  const { tools, total } = await created(`GET /tools?service=${service}&limit=2`);
  expect([tools.map(({ name }) => name), total]).toEqual([[`${service}_wait`, `${service}_create`], 4]);
});

test.each(["min_success_rate=90", "detail=brief", "ready_only=perhaps"])("%s is refused by name", async (input) => {
  const { status, body } = await admin(`GET /tools/search?query=notes&${input}`);
  expect([status, body.error.message]).toEqual([400, expect.stringContaining(input.split("=")[0])]);
});
