import { describe, expect, onTestFinished, test } from "vitest";
import { digest } from "@/server/platform/crypto/tokens";
import { providers } from "@/server/providers/builtin/providers";
import { connectMcp, restClient } from "@/test/support/clients";
import { operator, startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { sceneOf, startScene } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";
import { expectStrictTool } from "@/test/support/strict-client";

const toolNames = [...providers.values()].flatMap(({ name, tools }) => tools.map(({ action }) => `${name}_${action}`));

/** A gateway that can be stopped, have its rows made into an earlier release's, and be started again. */
async function startRestartable() {
  const storage = await createTestStorage();
  const stops = [];
  onTestFinished(async () => {
    for (const stop of stops) await stop();
    await storage.remove();
  });
  async function start() {
    const gateway = await startGateway({ storage });
    stops.push(() => gateway.stop());
    return sceneOf(gateway, stops);
  }
  const first = await start();
  async function stopAndEdit(...statements: string[]) {
    await first.gateway.kill();
    for (const sql of statements) await storage.query(sql);
  }
  const column = async (name, table) =>
    (await storage.query(`SELECT "${name}" FROM "${table}"`)).map((row) => row[name]).sort();
  return { first, start, stopAndEdit, column };
}

const asEarlier = `UPDATE "Service" SET "builtinDigest" = 'earlier' WHERE "builtinDigest" IS NOT NULL`;
const editTool = (name, set) => `UPDATE "Tool" SET ${set} WHERE name = '${name}'`;
const remove = (service) => [
  `DELETE FROM "Tool" WHERE "serviceId" IN (SELECT id FROM "Service" WHERE name = '${service}')`,
  `DELETE FROM "Service" WHERE name = '${service}'`,
];

/** Leads Hacker News, which needs no connection, to a local server that has every item. */
async function standInForHackerNews({ created }) {
  const server = await startLocalServer((_seen, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end('{"id":1}'),
  );
  onTestFinished(() => server.stop());
  const source = { url: server.origin, allow_private_network: true, settings: { search_url: server.origin } };
  await created("PUT /services/hacker_news/source", source);
  return server;
}

describe("at start", () => {
  test("every organization gets them all, and a restart adds nothing", async () => {
    const { first, start, stopAndEdit, column } = await startRestartable();
    await first.created("POST /organizations", { name: "Second" });
    expect(await column("name", "Tool")).toEqual([...toolNames, ...toolNames].sort());
    const state = async () => [await column("id", "Tool"), await column("revision", "Organization")];
    await stopAndEdit();
    const before = await state();
    await start();
    expect(await state()).toEqual(before);
  });

  test("a stored service or tool keeps a name that a built-in one wants", async () => {
    const { first, start, stopAndEdit, column } = await startRestartable();
    const [own, other] = [await first.addService(), await first.addService()];
    const { tools } = await first.created(`GET /services/${other.name}/tools`);
    await stopAndEdit(
      ...remove("github"),
      ...remove("gmail"),
      `UPDATE "Service" SET name = 'github' WHERE name = '${own.name}'`,
      editTool(tools[0].name, "name = 'gmail_get_profile'"),
    );
    const { created } = await start();
    expect(await created("GET /services/github")).toMatchObject({ kind: "mcp" });
    expect(await created("GET /tools/gmail_get_profile/schema")).toMatchObject({ inputSchema: { required: ["text"] } });
    const names = await column("name", "Tool");
    expect(names).not.toContain("github_get_issue");
    expect(names).toEqual(expect.arrayContaining(["gmail_send_message", expect.stringMatching(/^gmail_get_profile_/)]));
  });

  test("a new release changes, adds and retires tools, and keeps rules and settings", async () => {
    const { first, start, stopAndEdit, column } = await startRestartable();
    await standInForHackerNews(first);
    const agent = await first.addAgent();
    const policy = { field_name: "id", policy_type: "range", policy_value: { max: 5 } };
    await first.created(`PUT /users/${agent.user_id}/tools/hacker_news_get_item/policies`, policy);
    await first.created("PATCH /tools/hacker_news_get_item/settings", { tips: "Ours." });
    await first.created("PATCH /services/slack", { enabled: false });
    await stopAndEdit(
      asEarlier,
      editTool("hacker_news_get_item", "description = 'Earlier words.'"),
      editTool(
        "hacker_news_get_user",
        `name = 'hacker_news_old', "sourceName" = 'old', "sourceKey" = '${digest("1 old")}'`,
      ),
      // A whole service that this release no longer has.
      `UPDATE "Service" SET name = 'gone' WHERE name = 'notion'`,
      `UPDATE "Tool" SET name = replace(name, 'notion_', 'gone_')`,
    );
    const { created, admin, url } = await start();
    expect(await column("name", "Tool")).toEqual(toolNames.toSorted());
    expect(await created("GET /tools/hacker_news_get_item/description")).toMatchObject({
      description: expect.stringContaining("Read one story"),
      tips: "Ours.",
    });
    expect(await created("GET /services/slack")).toMatchObject({ enabled: false });
    const getItem = async (id) =>
      (await restClient(url, agent.api_key)("POST /tools/call/hacker_news_get_item", { arguments: { id } })).body;
    expect(await getItem(1)).toMatchObject({ result: { id: 1 } });
    expect(await getItem(6)).toMatchObject({ error: { code: "POLICY_VIOLATION" } });
    expect((await admin("DELETE /services/notion")).status).toBe(409);
  });

  test("a tool that lost a guarded argument takes no call until an admin accepts that", async () => {
    const { first, start, stopAndEdit } = await startRestartable();
    const server = await standInForHackerNews(first);
    const { user_id } = await first.addAgent();
    const policy = { field_name: "feed", policy_type: "allowlist", policy_value: { values: ["new"] } };
    await first.created(`PUT /users/${user_id}/tools/hacker_news_list_stories/policies`, policy);
    await stopAndEdit(
      asEarlier,
      editTool("hacker_news_list_stories", `"inputSchema" = replace("inputSchema", '"feed"', '"list"')`),
      `UPDATE "ParameterPolicy" SET field = 'list'`,
    );
    const { created, admin } = await start();
    const list = async (args) => (await admin("POST /tools/call/hacker_news_list_stories", { arguments: args })).body;
    for (const args of [{}, { list: "new" }, { feed: "top" }])
      expect((await list(args)).error).toMatchObject({ code: "CONFLICT", message: expect.stringContaining("`list`") });
    expect(server.requests).toEqual([]);

    const { changes, version } = await created("GET /services/hacker_news/changes");
    expect(changes).toHaveLength(1);
    await created("POST /services/hacker_news/changes/review", { decision: "accept", version });
    expect(await list({ feed: "top" })).toMatchObject({ success: true });
  });

  test.runIf(onPostgres)("replicas that start at once install and upgrade them once", async () => {
    const { start, stopAndEdit, column } = await startRestartable();
    await stopAndEdit(
      ...remove("github"),
      ...remove("stripe"),
      asEarlier,
      `UPDATE "Tool" SET description = 'Earlier words.'`,
      `DELETE FROM "Tool" WHERE name LIKE 'slack_list%'`,
    );
    const replicas = await Promise.all([start(), start()]);
    expect(await column("name", "Tool")).toEqual(toolNames.toSorted());
    expect(await column("description", "Tool")).not.toContain("Earlier words.");
    expect(await column("builtinDigest", "Service")).not.toContain("earlier");
    expect(await column("id", "ToolChange")).toEqual([]);
    for (const { gateway } of replicas) expect(gateway.output()).not.toContain("not upgraded");
  });
});

describe("a built-in service", async () => {
  const scene = await startScene();
  const { admin, created, addAgent, addPerson, url } = scene;
  const errorOf = async (replying) => (await replying).body.error;

  test("can be disabled, but not deleted", async () => {
    expect(await errorOf(admin("DELETE /services/linear"))).toMatchObject({ code: "CONFLICT" });
    await created("PATCH /services/linear", { enabled: false });
    const refusal = await errorOf(admin("POST /tools/call/linear_list_teams", { arguments: {} }));
    expect(refusal).toMatchObject({ code: "PERMISSION_DENIED" });
    await created("PATCH /services/linear", { enabled: true });
  });

  test("is moved by the operator alone, and set by any admin", async () => {
    const { rest } = await addPerson({ role: "admin" });
    const moved = rest("PUT /services/openai/source", { url: "http://127.0.0.1:9/v1" });
    expect(await errorOf(moved)).toMatchObject({ code: "PERMISSION_DENIED" });

    const chosen = async (settings) => {
      expect((await rest("PUT /services/openai/source", { settings })).status).toBe(200);
      const rows = (await created("GET /services/openai")).settings;
      return rows.filter((row) => row.value !== row.default).map(({ value }) => value);
    };
    expect(await chosen({ image_model: " painter " })).toEqual(["painter"]);
    expect(await chosen({ speech_model: "reader" })).toEqual(["painter", "reader"]);
    expect(await chosen({ image_model: null })).toEqual(["reader"]);
  });

  test.each([
    ["openai", { image_modle: "painter" }, "image_model"],
    ["openai", { image_model: " " }, "settings.image_model"],
    ["hacker_news", { search_url: "search.example" }, "`settings.search_url` must be an http"],
    ["wikimedia_commons", { file_origins: "https://a.example b.example" }, "`settings.file_origins` must be http"],
  ])("%s refuses the settings %j", async (name, settings, words) => {
    expect(await errorOf(admin(`PUT /services/${name}/source`, { settings }))).toMatchObject({
      code: "INVALID_ARGUMENTS",
      message: expect.stringContaining(words),
    });
  });

  async function guard(tool, field_name, policy_type, policy_value) {
    const { user_id, run } = await addAgent();
    await created(`PUT /users/${user_id}/tools/${tool}/policies`, { field_name, policy_type, policy_value });
    return async (args) => (await run(tool, args)).body.error?.code;
  }

  test("has its arguments judged without the spaces that it drops", async () => {
    await standInForHackerNews(scene);
    const notStaff = await guard("hacker_news_get_user", "username", "pattern", { value: "^[^s]" });
    expect(await notStaff({ username: " staff" })).toBe("POLICY_VIOLATION");
    expect(await notStaff({ username: " writer\n" })).toBeUndefined();
  });

  test("has its own default judged in place of an omitted argument", async () => {
    await standInForHackerNews(scene);
    const onlyNew = await guard("hacker_news_list_stories", "feed", "allowlist", { values: ["new"] });
    expect(await onlyNew({})).toBe("POLICY_VIOLATION");
    expect(await onlyNew({ feed: "new" })).toBeUndefined();
    const required = await guard("hacker_news_list_stories", "feed", "required_override", {});
    expect(await required({})).toBe("POLICY_VIOLATION");
  });

  const search = async (query) =>
    (await created(`GET /tools/search?limit=5&query=${encodeURIComponent(query)}`)).tools.map(({ name }) => name);

  test.each([
    ["reply to an email", "gmail_send_message"],
    ["unread emails", "gmail_search_messages"],
    ["cancel a meeting", "google_calendar_delete_event"],
    ["find a google doc", "google_drive_search_files"],
    ["my open PRs", "github_list_pull_requests"],
    ["create a ticket", "linear_create_issue"],
    ["speech to text", "openai_transcribe_audio"],
  ])("is near the top of a search for %j", async (query, name) => {
    expect(await search(query)).toContain(name);
  });

  test("ranks below the organization's own tools until it is connected", async () => {
    const refund = { operationId: "refund", summary: "Refund an order", responses: { 200: { description: "" } } };
    const spec = { openapi: "3.0.0", info: { title: "Shop", version: "1" }, paths: { "/refund": { post: refund } } };
    const source = { url: "http://127.0.0.1:9", allow_private_network: true };
    await created("POST /services", { name: "shop", kind: "openapi", spec: JSON.stringify(spec), ...source });
    expect((await search("refund a payment"))[0]).toBe("shop_refund");
    await created("PUT /services/stripe/source", { ...source, auth: { type: "bearer", token: "a-token-0123456789" } });
    expect((await search("refund a payment"))[0]).toBe("stripe_create_refund");
  });

  test.each([...providers.values()])("$name gives schemas that a strict client takes", async ({ name, tools }) => {
    const { client } = await connectMcp(url, operator.apiKey, { query: `?expose=${name}` });
    const listed = (await client.listTools()).tools.filter((tool) => tool.name.startsWith(`${name}_`));
    expect(listed).toHaveLength(tools.length);
    listed.forEach(expectStrictTool);
  });
});
