import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { restClient } from "@/test/support/clients";
import { guruEntry, registryEntry, startDirectoryLists } from "@/test/support/directory-lists";
import { startGateway } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const lists = await startDirectoryLists();
afterAll(() => lists.stop());
const { admin, created, addService, addAgent } = await startScene({ env: lists.env });
const remote = (address: string, more = {}) => ({ remotes: [{ type: "streamable-http", url: address, ...more }] });

beforeEach(() => {
  lists.outage = undefined;
  lists.requests.length = 0;
});

describe("the vendors' servers", () => {
  test("are searched without a request to anyone, with a match in the name first", async () => {
    expect((await admin("GET /directory")).body).toMatchObject({ total: 42, has_more: false });
    const { servers } = (await admin("GET /directory?query=%20GitHUB%20")).body;
    expect(servers.map(({ name }) => name)).toEqual(["github_mcp", "deepwiki"]);
    expect(lists.requests).toEqual([]);
  });

  test("each come with a name that add_service takes", async () => {
    const { upstream } = await addService({ name: "sentry" });
    const { servers } = (await admin("GET /directory")).body;
    expect(new Set(servers.map(({ name }) => name)).size).toBe(servers.length);
    for (const { name } of servers)
      await created("POST /services", {
        name,
        kind: "http",
        url: upstream.origin,
        allow_private_network: true,
        dry_run: true,
      });
    expect(servers.find(({ display_name }) => display_name === "Sentry")).toMatchObject({ added_as: [] });
  });

  test("lend no logo to a service that only has their name", async () => {
    await addService({ name: "figma" });
    const { logos } = (await admin("GET /directory/logos")).body;
    expect(logos.gmail).toBe("logos:google-gmail");
    expect(logos).not.toHaveProperty("figma");
  });
});

describe("the MCP Registry", () => {
  test("is paged, and says what it left out and what is added already", async () => {
    const { name, upstream } = await addService();
    lists.registry = [
      registryEntry({ name: "com.example/team-notes", ...remote(`${upstream.url}/`) }),
      registryEntry({ name: "com.example/team-notes-cli", packages: [{ registryType: "npm" }] }),
      registryEntry({ name: "com.example/team-notes-gone", ...remote("https://example.com/mcp") }, "deleted"),
      registryEntry({ name: "com.example/team-notes-odd", ...remote("javascript:alert(1)") }),
      registryEntry({ name: "com.example/team-notes-old", ...remote("https://example.com/mcp") }, "deprecated"),
      registryEntry({ name: "com.example/weather", ...remote("https://example.com/weather") }),
    ];
    const search = async (more = "") =>
      (await admin(`GET /directory/mcp-registry?query=Team+Notes&limit=4${more}`)).body;
    const first = await search();
    expect(first).toMatchObject({ servers: [{ added_as: [name] }], left_out: { not_remote: 1, unusable: 2 } });
    expect(lists.requests[0].url).toBe("/v0.1/servers?version=latest&limit=4&search=team-notes");
    expect(await search(`&cursor=${encodeURIComponent(first.next_cursor)}`)).toMatchObject({
      servers: [{ name: "com.example/team-notes-old", is_deprecated: true, added_as: [] }],
      next_cursor: null,
    });
  });

  test("names the blanks of an address and its headers, declared or not, and cleans strangers' text", async () => {
    const [streamable] = remote("https://{tenant}.example.com/mcp", {
      variables: { tenant: { description: "Your site.", choices: ["eu", "us"] } },
      headers: [
        { name: "Authorization", value: "Bearer {token}", isRequired: true, isSecret: true },
        { name: "X-Team", description: "Optional.", default: "docs" },
      ],
    }).remotes;
    lists.registry = [
      registryEntry({
        name: "com.example/blanks",
        title: "Safe\u202e\n name",
        description: "x".repeat(5000),
        websiteUrl: "javascript:alert(1)",
        icons: [{ src: "https://example.com/logo.png" }],
        remotes: [{ type: "sse", url: "https://example.com/sse" }, streamable],
      }),
    ];
    expect((await admin("GET /directory/mcp-registry")).body.servers).toEqual([
      {
        ...{ name: "com.example/blanks", title: "Safe name", description: `${"x".repeat(299)}…`, version: "1.0.0" },
        ...{ is_deprecated: false, added_as: [], url: "https://{tenant}.example.com/mcp" },
        headers: [
          { name: "Authorization", value: "Bearer {token}" },
          { name: "X-Team", value: "{X-Team}" },
        ],
        blanks: [
          { name: "tenant", description: "Your site.", choices: ["eu", "us"], is_required: true, is_secret: false },
          { name: "token", is_required: true, is_secret: true },
          { name: "X-Team", description: "Optional.", default: "docs", is_required: false, is_secret: false },
        ],
      },
    ]);
  });
});

describe("a list that is out of reach", () => {
  test.each([
    [{ status: 503, body: "" }, /can't be searched now\. It answered HTTP 503/],
    [{ status: 200, body: "<html>Sign in to the guest network</html>" }, /answered with something other than/],
    [{ status: 200, body: '{"message":"moved"}' }, /answered with something other than/],
  ])("fails as itself, never as an empty result: %j", async (outage, message) => {
    lists.outage = outage;
    for (const source of ["mcp-registry", "apis-guru"]) {
      const { status, body } = await admin(`GET /directory/${source}`);
      expect([status, body.error.fault]).toEqual([502, "upstream"]);
      expect(body.error.message).toMatch(message);
    }
    expect((await admin("GET /directory")).status).toBe(200);
  });

  test("says so when the operator has turned it off", async () => {
    const gateway = await startGateway();
    const rest = restClient(gateway.url);
    expect((await rest("GET /directory")).body.can_search).toEqual({ mcp_registry: false, apis_guru: false });
    expect((await rest("GET /directory/apis-guru")).body.error.message).toContain("TOOLGATE_APIS_GURU_URL");
    await gateway.stop();
  });
});

test("APIs.guru's list is downloaded once for many searches, and its entries can be added", async () => {
  const spec_url = `${lists.origin}/specs/ovens.json`;
  lists.documents["/specs/ovens.json"] = {
    ...{ openapi: "3.0.3", info: { title: "Ovens", version: "2" }, servers: [{ url: lists.origin }] },
    paths: { "/ovens": { get: { operationId: "listOvens", responses: {} } } },
  };
  const filler = (_, index) => [`api${index}.example`, guruEntry(`https://example.com/${index}`, { title: "Filler" })];
  lists.apis = {
    "bakery.example": guruEntry("https://example.com/b", { description: "# Bread\n<p>From [our](/x) **ovens**.</p>" }),
    "kitchen.example:ovens": guruEntry(spec_url, { title: "Ovens" }),
    "broken.example": { preferred: "9", versions: {} },
    ...Object.fromEntries(Array.from({ length: 3000 }, filler)),
  };
  const search = async (query: string) => (await admin(`GET /directory/apis-guru?${query}`)).body;
  const [ovens, last] = await Promise.all([search("query=OVENS"), search("query=filler&offset=2990")]);
  expect(ovens).toMatchObject({
    apis: [
      { id: "kitchen.example:ovens", version: "2", spec_url, added_as: [] },
      { id: "bakery.example", description: "Bread From our ovens." },
    ],
    left_out: { unusable: 1 },
  });
  expect([last.apis.length, last.total, last.has_more]).toEqual([10, 3000, false]);

  await created("POST /services", { name: "ovens", spec_url, allow_private_network: true });
  expect((await search("query=kitchen")).apis[0].added_as).toEqual(["ovens"]);
  expect(lists.requests.filter((request) => request.url === "/v2/list.json")).toHaveLength(1);
});

test("only those who may add services can make the gateway search", async () => {
  const { rest } = await addAgent();
  for (const path of ["", "/mcp-registry", "/apis-guru"])
    expect((await rest(`GET /directory${path}`)).status).toBe(403);
  expect(lists.requests).toEqual([]);
});
