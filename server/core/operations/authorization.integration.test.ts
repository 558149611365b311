import { afterAll, describe, expect, test } from "vitest";
import { signIn, trpcClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { fieldsOf, inputFor as anyInputFor, thingNameOf } from "@/test/support/operation-inputs";
import { interfacesOf } from "@/test/support/operation-senders";
import { startSurroundings, thingsOf } from "@/test/support/operation-things";
import { startScene } from "@/test/support/scene";
import { scopes } from "../identity/caller";
import { operations } from "./all-operations";

// Driven by the list of operations: a new one is tested here without being named, and a new kind of id fails until
// `thingsOf` knows it.

const { url, created, addPerson } = await startScene();
const surroundings = await startSurroundings(url);
afterAll(surroundings.stop);
const [ourCookie, theirCookie] = [await signIn(url), await signIn(url)];
const [ours, theirs] = [trpcClient(url, ourCookie), trpcClient(url, theirCookie)];
await theirs.mutate("switch_organization", {
  organization_id: (await theirs.mutate("create_organization", { name: "Theirs" })).organization_id,
});

/** Makes them all at once. */
async function furnish(cookie) {
  const things = thingsOf(surroundings, cookie);
  for (const make of Object.values(things)) await make();
  return things;
}

const inputFor = (operation, things, extraField?) => anyInputFor(surroundings, operation, things, extraField);

// The caller's own label; a digest; a count within a run; the operator's other organizations and instance-wide providers.
const notOfATenant = [
  "plan_id",
  "wait_id",
  "session_id",
  "request_id",
  "organization_id",
  "provider_id",
  "client_id",
  "progress_id",
];

const foreign = await furnish(theirCookie);
const asOwner = await interfacesOf(url, { apiKey: operator.apiKey, cookie: ourCookie });
const powerless = await addPerson();
const { policy_id: denyAll } = await created("POST /policies", {
  name: "Nothing",
  statements: [{ effect: "deny", actions: ["*"] }],
});
await created(`PUT /policies/${denyAll}/attachments/${powerless.user_id}`, { attached: true });
const asPowerless = await interfacesOf(url, { apiKey: powerless.api_key, cookie: await signIn(url, powerless.login) });
const asStranger = await interfacesOf(url, { apiKey: operator.apiKey, cookie: "" });
const stable = await furnish(ourCookie);
const ourId = await stable.author_id();

/** Our own attempt to call their tool is rightly in our log, under that name. */
const isOwnMiss = (row) => row.error_code === "TOOL_NOT_FOUND" && row.user_id === ourId;

async function foreignMatchesIn(body, field) {
  const exported = body.download?.match(/.+/g)?.map((line) => JSON.parse(line)) ?? [];
  // Beside a count of calls, the members are figures too.
  const spenders = body.totals?.count === undefined ? body.members : undefined;
  const rows = body.logs ?? body.changes ?? body.skills ?? body.executions ?? spenders;
  const listed = body.download === undefined ? rows : exported;
  if (listed) return listed.filter((row) => !isOwnMiss(row));
  // Figures name no call, so they must count exactly our own misses.
  const { logs } = await ours.query("search_tool_logs", {
    scope: "organization",
    [field]: await foreign[field](),
    limit: 100,
  });
  expect(body.totals.count).toBe(logs.length);
  return logs.filter((row) => !isOwnMiss(row));
}

const theirHistory = async () => (await theirs.query("list_changes")).total;
const theirHistoryAtStart = await theirHistory();

const testIf = (applies) => (applies ? test : () => {});

describe.each(operations)("$name", (operation) => {
  const fields = Object.keys(fieldsOf(operation).properties);
  const idFields = fields.filter((name) => name in foreign);

  test("takes no id that this test doesn't know", () => {
    expect(fields.filter((name) => /_ids?$/.test(name) && !(name in foreign) && !notOfATenant.includes(name))).toEqual(
      [],
    );
  });

  test.each(idFields)("finds nothing under another organization's %s", async (field) => {
    for (const [channel, send] of asOwner(operation)) {
      const name = thingNameOf(operation, field);
      const body = await send(await inputFor(operation, { ...stable, [name]: foreign[name] }, field));
      // A filter matches nothing of theirs; anything else is not found. Consent only compares its id with the caller's.
      if (operation.name === "decide_authorization" && field === "user_id") expect(body.error.code).toBe("CONFLICT");
      else if (body.error) expect(body.error.code, channel).toMatch(/NOT_FOUND$|^INVALID_SERVICE$/);
      else expect(await foreignMatchesIn(body, field), channel).toEqual([]);
    }
    expect(await theirHistory()).toBe(theirHistoryAtStart);
  });

  testIf(idFields.length > 0)(
    "finds the same things in its own organization, and answers in its declared shape",
    async () => {
      const things = operation.annotations.readOnlyHint ? stable : thingsOf(surroundings, ourCookie);
      if (operation.name === "delete_tool_parameter_policy") await things.policies();
      const [[, send]] = asOwner(operation);
      const body = await send(await inputFor(operation, things));
      if (body.error) expect(body.error.code).not.toMatch(/NOT_FOUND|INVALID|PERMISSION|INTERNAL/);
      else if (operation.givesFile) expect(body.download).not.toBe("");
      else expect(operation.output.safeParse(body).error).toBeUndefined();
    },
  );

  testIf(operation.scope && operation.route)("refuses a key without its scope", async () => {
    const others = scopes.filter((scope) => scope !== "all" && scope !== operation.scope);
    const { api_key } = await created("POST /keys", { name: "Without", scopes: others });
    for (const [channel, send] of (await interfacesOf(url, { apiKey: api_key }))(operation)) {
      expect((await send(await inputFor(operation, stable))).error, channel).toMatchObject({
        code: "PERMISSION_DENIED",
        details: { required_scope: operation.scope },
      });
    }
  });

  // One that declares no action needs one as soon as it is about someone else.
  const isAboutOthers = operation.scope === "admin" && idFields.length > 0;
  testIf(operation.action ?? isAboutOthers)("refuses a member without its action", async () => {
    const input = await inputFor(operation, stable, fields.includes("user_id") ? "user_id" : undefined);
    for (const [channel, send] of asPowerless(operation)) {
      const { error } = await send(input);
      expect([error?.code, error?.details.reason], channel).toEqual([
        "PERMISSION_DENIED",
        expect.stringMatching(/^user_policy$|_only$/),
      ]);
    }
  });

  test("refuses someone who is not signed in", async () => {
    const [, send] = asStranger(operation).at(-1);
    expect((await send(await inputFor(operation, stable))).error.code).toBe("UNAUTHENTICATED");
  });
});
