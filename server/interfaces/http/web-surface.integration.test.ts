import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { linkPath } from "@/server/core/networks/protocol";
import { signIn } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { freePort } from "@/test/support/servers/program";
import { startScene } from "@/test/support/scene";
import { fileClient, skillFile } from "@/test/support/zips";

const publicUrl = "https://tools.example.com";
const port = await freePort();
const [direct] = await Promise.all([
  startScene(),
  startScene({ env: { PORT: String(port), TOOLGATE_URL: publicUrl, TOOLGATE_TRUSTED_PROXIES: "loopback" } }),
]);
const proxiedUrl = `http://127.0.0.1:${port}`;
const key = { "x-api-key": operator.apiKey };
const json = { "content-type": "application/json" };

/** Not `fetch`, which keeps `Host` and the `Sec-Fetch` headers to itself. */
async function send(url, route, headers = {}, body?: string) {
  const [method, path] = route.split(" ");
  const [reply] = await once(httpRequest(url, { method, path, headers }).end(body), "response");
  return { status: reply.statusCode, headers: reply.headers, text: await text(reply) };
}

/** As a reverse proxy passes a client's request on. */
const from =
  (address) =>
  (route, headers = {}, body?: string) =>
    send(
      proxiedUrl,
      route,
      { host: "tools.example.com", "x-forwarded-for": address, "x-forwarded-proto": "https", ...headers },
      body,
    );

const session = await signIn(proxiedUrl);

test.each(["/sign-in", "/nowhere", "/keys", "/api/auth/signout"])("%s runs only its own scripts", async (path) => {
  const forged = { "content-security-policy": "script-src 'nonce-forged'", "x-toolgate-nonce": "forged" };
  const load = () => from("203.0.113.1")(`GET ${path}`, { ...forged, ...(path === "/keys" && { cookie: session }) });
  const [{ headers, text: html }, again] = [await load(), await load()];
  const policy = headers["content-security-policy"];
  const nonce = /script-src 'self' 'nonce-([\w+/=]{24})';/.exec(policy)?.[1];
  expect(policy).toMatch(/base-uri 'none'; form-action 'self'; frame-ancestors 'none'/);
  expect([nonce, again.headers["content-security-policy"].includes(nonce)]).toEqual([expect.any(String), false]);
  const inline = html.match(/<script(?![^>]* src=)[^>]*>/g) ?? [];
  expect(inline.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
  expect(headers).toMatchObject({
    "content-type": expect.stringContaining("text/html"),
    "cache-control": expect.stringContaining("no-store"),
    "strict-transport-security": expect.stringMatching(/^max-age=\d+$/),
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
  });
});

test("the dashboard's built files may be cached, and a user's file can't pass for one", async () => {
  const { url } = direct;
  const script = /src="(\/_next\/static\/[^"]+)"/.exec((await send(url, "GET /sign-in")).text)?.[1];
  expect((await send(url, `GET ${script}`)).headers["cache-control"]).toContain("immutable");
  const files = { "SKILL.md": skillFile("bread"), "run.js": "bake()", "look.css": "a{}", "page.html": "<p>" };
  const { skill_id } = (await fileClient(url).importZip(files)).body;
  const cookie = await signIn(url);
  for (const path of ["run.js", "look.css", "page.html"]) {
    const { status, headers } = await send(url, `GET /api/files/skills/${skill_id}/raw?path=${path}`, { cookie });
    expect([status, headers["content-type"]]).toEqual([200, expect.not.stringMatching(/script|css/)]);
    expect(headers["content-security-policy"]).toMatch(/^sandbox;/);
  }
});

const sameSiteRoutes = [
  ...["POST /mcp", "GET /api/v1/services", "GET /api/trpc/get_me", "GET /api/files/skills/x/download"],
  ...["GET /scim/v2/Users", "GET /api/sso/start", "GET /api/connections/callback", "GET /llms.txt", "GET /sign-in"],
];

test("another site's name or page is refused on every route", async () => {
  const ask = from("203.0.113.2");
  const reasonOf = async (route, headers) => JSON.parse((await ask(route, { ...key, ...headers })).text).error.details;
  for (const route of [...sameSiteRoutes, "POST /oauth/token", "GET /.well-known/oauth-authorization-server"])
    expect(await reasonOf(route, { host: "other.example" }), route).toEqual({ reason: "host" });
  for (const origin of ["https://other.example", "http://tools.example.com", "https://tools.example.com:8443", "null"])
    for (const route of sameSiteRoutes) expect(await reasonOf(route, { origin }), route).toEqual({ reason: "origin" });
  expect(await reasonOf("GET /api/trpc/get_me", { "sec-fetch-site": "same-site" })).toEqual({ reason: "origin" });
  expect((await ask("GET /api/v1/services", { ...key, origin: publicUrl })).status).toBe(200);
  expect((await ask("GET /api/health", { host: "other.example" })).status).toBe(200);
});

test("under https every cookie is Secure and prefixed, and every link is to the public address", async () => {
  const ask = from("203.0.113.3");
  const forged = { host: `127.0.0.1:${port}`, "x-forwarded-host": "other.example" };
  const routes = ["GET /api/auth/csrf", "GET /api/sso/start", "GET /api/connections/callback", "GET /api/auth/session"];
  for (const route of routes) {
    for (const cookie of (await ask(route, { cookie: session })).headers["set-cookie"])
      expect(cookie).toMatch(/^__(Host|Secure)-(?=.*; Secure)(?=.*; SameSite=Lax)/);
  }
  for (const route of ["GET /.well-known/oauth-authorization-server", "GET /api/auth/providers", "GET /llms.txt"])
    expect(new Set((await ask(route, forged)).text.match(/https?:\/\/[\w.:]+/g))).toEqual(new Set([publicUrl]));
  expect((await ask("GET /keys", forged)).headers.location).toMatch(/^\/sign-in/);
});

test("the history has the address that a trusted proxy saw, and no other that a client names", async () => {
  const headers = { ...key, ...json, "x-forwarded-for": "198.51.100.66, 203.0.113.4" };
  const recordedAt = async (url) => {
    await send(url, "POST /api/v1/groups", headers, '{"name":"Bakers"}');
    return JSON.parse((await send(url, "GET /api/v1/changes", key)).text).changes[0].source_address;
  };
  expect([await recordedAt(proxiedUrl), await recordedAt(direct.url)]).toEqual(["203.0.113.4", "127.0.0.1"]);
});

describe("throttles", () => {
  /** Sends batches until one holds a refusal. A bucket refills meanwhile, so no exact count is expected. */
  async function flood(ask: (count: number) => ReturnType<typeof send>) {
    for (let sent = 0; sent < 3000; sent += 25) {
      const replies = await Promise.all(Array.from({ length: 25 }, (_, index) => ask(sent + index)));
      const refused = replies.find(({ status }) => status === 429);
      if (refused) return { sent, refused };
    }
    throw new Error("Nothing was refused.");
  }

  let [networks, guesses] = [0, 0];
  const guess = () => ({ authorization: `Bearer tg_wrong${++guesses}` });

  test.each([
    ["GET /api/auth/csrf"],
    ["GET /llms.txt"],
    ["GET /api/v1/configuration.schema.json"],
    ["GET /.well-known/oauth-protected-resource"],
    ["GET /api/trpc/list_sign_in_providers"],
    ["GET /api/files/skills/x/download"],
    ["GET /api/sso/start"],
    ["GET /api/connections/callback"],
    ["GET /oauth/authorize"],
    ["POST /oauth/revoke"],
    ["POST /oauth/token"],
    ["POST /api/v1/auth/device/token"],
    ["POST /api/stripe/webhook"],
    ["POST /mcp", guess],
    ["GET /scim/v2/Users", guess],
    [`GET ${linkPath}`, () => ({ ...guess(), connection: "upgrade", upgrade: "websocket" })],
  ])("%s is throttled for one network, whatever it claims to be", async (route, headers = () => ({})) => {
    const network = `2001:db8:${++networks}`;
    const { sent, refused } = await flood((count) =>
      from(`192.0.2.${count % 256}, ${network}::${count}`)(route, headers()),
    );
    expect(sent).toBeGreaterThanOrEqual(300);
    expect(refused.text).toContain("Too many");
    expect((await from(`${network}:100::1`)(route, headers())).status).not.toBe(429);
  });

  test("a stranger shuts out no key, session or probe at the same address", async () => {
    const ask = from("203.0.113.5");
    const agent = JSON.parse((await ask("POST /api/v1/agents", { ...key, ...json }, '{"name":"Gone"}')).text);
    await ask(`DELETE /api/v1/keys/${agent.key_id}`, key);
    const statuses = async (route, headers) => {
      const replies = await Promise.all(Array.from({ length: 20 }, () => ask(route, headers)));
      return [...new Set(replies.map(({ status }) => status))];
    };
    const mistyped = guess();
    await ask("POST /mcp", mistyped);
    const { refused } = await flood(() => ask("GET /api/v1/services", guess()));
    expect(refused.headers["retry-after"]).toBe("1");
    expect(await statuses("GET /api/v1/services", key)).toEqual([200]);
    expect(await statuses("GET /api/v1/services", { "x-api-key": agent.api_key })).toEqual([401]);
    expect(await statuses("POST /mcp", {})).toEqual([401]);
    expect(await statuses("POST /mcp", mistyped)).toEqual([401]);
    await flood(() => ask("GET /api/trpc/list_sign_in_providers"));
    expect(await statuses("GET /api/trpc/list_services", {})).toEqual([401]);
    await flood(() => ask("GET /api/auth/csrf"));
    expect(await statuses("GET /api/auth/csrf", { cookie: session })).toEqual([200]);
    expect(await statuses("GET /api/health", {})).toEqual([200]);
  });
});
