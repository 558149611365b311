import { afterAll, expect, test } from "vitest";
import { signIn } from "@/test/support/clients";
import { connectAccount } from "@/test/support/connect-account";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";
import { providers } from "../builtin/providers";

// Each built-in provider's OAuth, against a stand-in that answers as its documentation says.

const { url, admin, created } = await startScene();
const owner = await signIn(url);
let replies = [];
let apiStatus = 200;
const server = await startLocalServer(({ url }, response) => {
  const { pathname, searchParams } = new URL(url, "http://localhost");
  if (pathname === "/authorize")
    return response
      .writeHead(303, { location: `${searchParams.get("redirect_uri")}?code=c&state=${searchParams.get("state")}` })
      .end();
  const isApi = pathname.startsWith("/api");
  response.writeHead(isApi ? apiStatus : 200, { "content-type": "application/json" });
  if (isApi) apiStatus = 200;
  response.end(
    JSON.stringify(
      pathname === "/token" ? replies.shift() : { ok: true, emailAddress: "ada@example.com", id: "ada@example.com" },
    ),
  );
});
afterAll(() => server.stop());

const last = (path) => server.requests.findLast(({ url }) => url.startsWith(path));
const fieldsOf = ({ body, url }) =>
  body.startsWith("{") ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body || url.split("?")[1]));
const basic = `Basic ${btoa("app-id:app_secret")}`;
const inForm = { client_id: "app-id", client_secret: "app_secret" };
const google = {
  asks: { access_type: "offline", code_challenge_method: "S256" },
  reply: {
    access_token: "access",
    refresh_token: "refresh",
    token_type: "Bearer",
    expires_in: 3599,
    scope: "a b",
    id_token: "not.a.jwt",
  },
  revocation: { method: "POST", body: "token=refresh" },
};
const cases = {
  ...{ gmail: google, google_calendar: google, google_drive: google },
  slack: {
    asks: { user_scope: expect.stringMatching(/^[\w:.]+(,[\w:.]+)+$/) },
    reply: {
      ok: true,
      access_token: "the-bots",
      token_type: "bot",
      team: { id: "T" },
      authed_user: { id: "U", access_token: "access", token_type: "user", scope: "a,b" },
    },
    revocation: { method: "GET", headers: { authorization: "Bearer access" } },
  },
  github: {
    asks: { scope: "repo", code_challenge_method: "S256" },
    reply: { access_token: "access", token_type: "bearer", scope: "a,b" },
    revocation: {
      method: "DELETE",
      url: "/revoke/app-id",
      headers: { authorization: basic },
      body: '{"access_token":"access"}',
    },
  },
  linear: {
    asks: { scope: "read,write" },
    reply: {
      access_token: "access",
      refresh_token: "refresh",
      token_type: "Bearer",
      expires_in: 86_399,
      scope: ["a", "b"],
    },
    revocation: { method: "POST", body: "token=refresh" },
  },
  notion: {
    asks: { owner: "user" },
    reply: {
      access_token: "access",
      refresh_token: null,
      token_type: "bearer",
      workspace_id: "W",
      owner: { user: { id: "U" } },
    },
    exchange: {
      headers: { authorization: basic, "content-type": "application/json", "notion-version": expect.any(String) },
    },
    revocation: { method: "POST", headers: { authorization: basic }, body: '{"token":"access"}' },
  },
};

for (const service of Object.keys(cases)) {
  await created(`PUT /services/${service}/source`, { url: `${server.origin}/api`, allow_private_network: true });
  const endpoints = { authorize_url: "/authorize", token_url: "/token", revoke_url: "/revoke/{client_id}" };
  const local = Object.entries(endpoints).map(([name, path]) => [
    name,
    server.origin + path.replace("/{client_id}", service === "github" ? "$&" : ""),
  ]);
  await created(`PUT /services/${service}/oauth-app`, {
    ...inForm,
    ...Object.fromEntries(local),
    allow_private_network: true,
  });
}

function connect(service, ...answers) {
  replies = answers;
  return connectAccount(url, owner, "", { service });
}
const remove = async (id) => (await admin(`DELETE /connections/${id}`)).body.revocation;

test("every provider with a sign-in is here", () => {
  const names = [...providers.values()].filter(({ auth }) => auth?.oauth).map(({ name }) => name);
  expect(names.sort()).toEqual(Object.keys(cases).sort());
});

test.each(Object.entries(cases))(
  "%s signs in, calls and revokes in its own way",
  async (service, { asks, reply, exchange, revocation }) => {
    const { id, failure } = await connect(service, reply);
    expect(failure).toBeUndefined();
    const [asked, exchanged] = [fieldsOf(last("/authorize")), fieldsOf(last("/token"))];
    expect(asked).toMatchObject(asks);
    expect("code_verifier" in exchanged).toBe("code_challenge" in asked);
    expect(exchanged).toMatchObject({ grant_type: "authorization_code", code: "c", ...(!exchange && inForm) });
    expect(last("/token")).toMatchObject(exchange ?? { headers: { accept: "application/json" } });
    expect(last("/api").headers.authorization).toBe("Bearer access");
    const [{ scopes }] = (await created(`GET /connections?service=${service}`)).connections;
    expect(scopes).toEqual(service === "notion" ? undefined : ["a", "b"]);
    expect(await remove(id)).toBe("revoked");
    expect(last("/revoke")).toMatchObject(revocation);
  },
);

test.each([
  ["slack", { ok: false, error: "bad_client_secret" }, "An admin must check"],
  ["github", { error: "bad_verification_code", error_description: "app_secret" }, "`bad_verification_code`. Try again"],
])("%s's failure in a 200 is a failure", async (service, reply, words) => {
  expect((await connect(service, reply)).failure).toContain(words);
  expect((await created(`GET /connections?service=${service}`)).total).toBe(0);
});

test("a rotating token is renewed after a 401, and a refusal in a 200 asks for a reconnect", async () => {
  const first = { ...cases.github.reply, refresh_token: "first" };
  await connect("github", first, { ...first, refresh_token: "second" }, { error: "bad_refresh_token" });
  for (const [status, refresh_token] of [
    ["success", "first"],
    ["auth_expired", "second"],
  ]) {
    apiStatus = 401;
    expect((await admin("POST /tools/call/github_get_current_user", {})).body.status).toBe(status);
    expect(fieldsOf(last("/token"))).toMatchObject({ refresh_token });
  }
});

test("one person in two workspaces has two connections", async () => {
  const inTeam = async (id) => (await connect("slack", { ...cases.slack.reply, team: { id } })).id;
  expect(new Set([await inTeam("T1"), await inTeam("T2"), await inTeam("T1")]).size).toBe(2);
});

test("Google's one grant is revoked only with the account's last connection", async () => {
  const ids = [(await connect("gmail", google.reply)).id, (await connect("google_calendar", google.reply)).id];
  expect((await admin("GET /services/gmail/tools")).body.tools[0]).toMatchObject({
    readiness: "ready",
    connected_as: "ada@example.com",
  });
  expect([await remove(ids[0]), await remove(ids[1])]).toEqual(["still_in_use", "revoked"]);
});

test("a reconnect for one more scope keeps those that were granted", async () => {
  const { id } = await connect("gmail", google.reply);
  const more = "https://www.googleapis.com/auth/gmail.settings.basic";
  replies = [google.reply];
  await connectAccount(url, owner, "", { service: "gmail", connection_id: id, scopes: [more] });
  expect(fieldsOf(last("/authorize")).scope.split(" ")).toEqual(expect.arrayContaining(["a", "b", more]));
});
