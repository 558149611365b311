import { describe, expect, test } from "vitest";
import { connectMcp, restClient, signIn, trpcClient } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";
import { contextLimits } from "./limits";

const { gateway, url, admin, created, addAgent, addPerson } = await startScene();
const owner = trpcClient(url, await signIn(url));
const person = await addPerson();
await owner.mutate("update_organization_context", { document: "Glossary.md", content: "ARR is yearly revenue." });

const documentsOf = async ({ rest }) => (await rest("GET /context")).body.personal.documents;
const keyWith = async (scopes) => (await created("POST /keys", { name: "Narrow", scopes })).api_key;
// In two parts, so that no scanner takes this file for a leak.
const githubToken = "ghp_" + "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8";

describe("reading", () => {
  test.each(["2025", "current"])("the tool, REST and the resource agree, on revision %s", async (revision) => {
    const agent = await addAgent({ name: "Reader" });
    const { client, call } = await connectMcp(url, agent.api_key, { revision, query: "?tools=core" });
    expect(await call("update_context", { content: "Prefers tables." })).toMatchObject({
      document: "notes.md",
      version: 1,
    });
    expect((await agent.rest("PUT /context/time-zone", { time_zone: " america/new york " })).status).toBe(200);

    const context = await call("get_context");
    expect(context).toEqual((await agent.rest("GET /context")).body);
    expect(context).toMatchObject({
      organization: { documents: [{ name: "Glossary.md", content: "ARR is yearly revenue.", version: 1 }] },
      personal: { name: "Reader", documents: [{ name: "notes.md", content: "Prefers tables.", version: 1 }] },
      time_zone: "America/New_York",
    });
    expect(JSON.stringify(context).match(/Prefers tables/g)).toHaveLength(1);

    const { markdown } = (await agent.rest("GET /context?format=markdown")).body;
    expect(markdown).toMatch(/ARR is yearly[^]+notes\.md \(version 1\)\n\nPrefers tables[^]+America\/New_York\n$/);
    const uri = "context://current";
    expect((await client.listResources()).resources).toMatchObject([{ uri, mimeType: "text/markdown" }]);
    expect((await client.readResource({ uri })).contents).toEqual([{ uri, mimeType: "text/markdown", text: markdown }]);
    await expect(client.listResourceTemplates()).resolves.toHaveProperty("resourceTemplates");
    await expect(client.readResource({ uri: "context://other" })).rejects.toThrow("context://other");
    expect(client.getInstructions()).toContain("get_context");
  });

  test("a key with no reading scope and a paused key get nothing, by either road", async () => {
    const paused = await addAgent();
    await created(`POST /keys/${paused.key_id}/pause`, {});
    for (const [apiKey, code] of [
      [await keyWith(["tasks:create"]), "PERMISSION_DENIED"],
      [paused.api_key, "PAUSED"],
    ]) {
      const { client, call } = await connectMcp(url, apiKey);
      expect((await call("get_context")).error.code).toBe(code);
      await expect(client.readResource({ uri: "context://current" })).rejects.toMatchObject({
        data: { error: { code } },
      });
    }
  });

  test("it lists the member's own skills, up to a limit, and says when it leaves them out", async () => {
    const agent = await addAgent();
    const skill = (name) => ({ name, description: `About ${name}.`, body: "Do it." });
    await created("POST /skills", skill("someone-elses"));
    for (let index = 0; index < contextLimits.skillsListed + 2; index++)
      await agent.rest("POST /skills", skill(`own-${index}`));
    const { skills, more_skills, note } = (await agent.rest("GET /context")).body;
    expect([skills.length, more_skills, note]).toEqual([
      contextLimits.skillsListed,
      2,
      expect.stringContaining("2 more"),
    ]);
    expect(skills.filter(({ name }) => !name.startsWith("own-"))).toEqual([]);

    const read = async (apiKey) => (await restClient(url, apiKey)("GET /context")).body;
    expect((await read(await keyWith(["skills:read"]))).skills).toMatchObject([{ name: "someone-elses" }]);
    expect(await read(await keyWith(["integrations:read"]))).toMatchObject({
      skills: [],
      note: expect.stringContaining("skills:read"),
    });
  });

  test("another organization has its own, and a plan without skills keeps its context", async () => {
    const other = trpcClient(url, await signIn(url));
    const { organization_id } = await other.mutate("create_organization", { name: "Other" });
    await other.mutate("switch_organization", { organization_id });
    await created(`PATCH /organizations/${organization_id}`, { plan: "free" });
    expect(await other.query("get_context")).toMatchObject({
      organization: { name: "Other", documents: [] },
      note: expect.stringContaining("plan"),
    });
  });

  test("a time zone keeps its present name, can be cleared, and must exist", async () => {
    const set = async (time_zone) => (await person.rest("PUT /context/time-zone", { time_zone })).body;
    expect(await set("Asia/Kolkata")).toEqual({ time_zone: "Asia/Kolkata" });
    expect(await set(null)).toEqual({ time_zone: null });
    // The runtime's BST is in Bangladesh.
    for (const typed of ["Mars/Olympus", "BST", undefined])
      expect((await set(typed)).error.code).toBe("INVALID_ARGUMENTS");
    expect((await set("london")).error.message).toContain("IANA time zone, such as Europe/London");
  });
});

describe("writing", () => {
  test("appends that race all land, under a name however it is typed", async () => {
    const agent = await addAgent();
    const names = ["Café notes.md", " café  NOTES ", "cafe\u0301 notes.MD"];
    const lines = Array.from({ length: 20 }, (_, index) => `Fact ${index}`);
    await Promise.all(
      lines.map((content, index) => agent.rest("POST /context", { content, document: names[index % 3] })),
    );
    const [document, ...others] = await documentsOf(agent);
    expect([document.content.split("\n").sort(), document.version, others]).toEqual([lines.toSorted(), 20, []]);
  });

  test("of writes from one version, one wins and the rest are conflicts", async () => {
    const agent = await addAgent();
    for (const expected_version of [0, 1]) {
      const write = (content) =>
        agent.rest("POST /context", { content: content + expected_version, mode: "replace", expected_version });
      const replies = await Promise.all(["a", "b", "c"].map(write));
      expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
      expect(replies.find(({ status }) => status === 409).body.error.details.current_version).toBe(
        expected_version + 1,
      );
    }
    expect((await agent.rest("DELETE /context/documents/notes?expected_version=1")).status).toBe(409);
  });

  test("an old revision comes back as a new one, and a deletion takes them all", async () => {
    const { rest } = await addAgent({ name: "Writer" });
    const path = `/context/documents/${encodeURIComponent("plans/2027 Q1")}`;
    for (const content of ["one\r\n", "two", "two"])
      await rest("POST /context", { document: "plans/2027 Q1", content, mode: "replace" });
    expect((await rest(`POST ${path}/restore`, { version: 1, expected_version: 2 })).body.version).toBe(3);
    expect((await rest(`GET ${path}?version=3`)).body).toEqual({
      version: 3,
      content: "one\r\n",
      previous_content: "two",
    });
    expect((await rest(`GET ${path}/revisions`)).body.revisions).toMatchObject([
      { version: 3, restored_from: 1, author_name: "Writer", key_name: expect.any(String) },
      { version: 2, restored_from: null },
      { version: 1 },
    ]);
    expect((await rest(`GET ${path}?version=4`)).body.error.message).toContain("from 1 to 3");
    await rest(`DELETE ${path}`);
    expect((await rest(`GET ${path}/revisions`)).status).toBe(404);
  });

  test("a version from before a deletion doesn't fit a new document of that name", async () => {
    const agent = await addAgent();
    const write = async (content, expected_version) =>
      (await agent.rest("POST /context", { content, mode: "replace", expected_version })).body;
    for (const version of [1, 2]) {
      expect(await write("Old", 0)).toMatchObject({ version });
      await agent.rest("DELETE /context/documents/Notes");
    }
    await write("New");
    for (const stale of [0, 1, 2]) expect((await write("Stale", stale)).error.code).toBe("CONFLICT");
    expect(await documentsOf(agent)).toMatchObject([{ content: "New", version: 3 }]);
    expect((await agent.rest("GET /context/documents/notes?version=1")).body.error.message).toContain("from 3 to 3");
  });

  test("a credential is refused with its line and never repeated, also when an append completes it", async () => {
    const agent = await addAgent();
    const refused = await agent.rest("POST /context", { content: `One\r\nTwo\r\nUse ${githubToken} here` });
    expect([refused.status, refused.body.error.details]).toEqual([
      400,
      { reason: "credential", line: 3, rule: "github_token" },
    ]);
    const named = await agent.rest("POST /context", { content: "Text", document: githubToken });
    expect(named.status).toBe(400);
    expect(refused.text + named.text).not.toContain(githubToken);

    await agent.rest("POST /context", { content: "-----BEGIN PRIVATE KEY-----" });
    const completed = await agent.rest("POST /context", {
      content: "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7",
    });
    expect(completed.body.error.details).toMatchObject({ line: 1, rule: "private_key" });
    expect(await documentsOf(agent)).toMatchObject([{ version: 1 }]);
  });

  test("each limit is refused by name, and the oldest revisions go", async () => {
    const { rest } = await addAgent();
    const write = async (document, content) => (await rest("POST /context", { document, content })).body.error;
    const full = "x".repeat(contextLimits.documentCharacters);
    expect([await write("a", full), await write("b", full)]).toEqual([undefined, undefined]);
    expect(await write("a", "more")).toMatchObject({
      code: "TOO_LARGE",
      details: { limit: contextLimits.documentCharacters },
    });
    expect(await write("c", "more")).toMatchObject({
      code: "TOO_LARGE",
      details: { limit: contextLimits.layerCharacters },
    });
    for (const content of ["a\0b", "\ud800", " \n"]) expect((await write("c", content)).code).toBe("INVALID_ARGUMENTS");

    await rest("DELETE /context/documents/a");
    for (let index = 1; index < contextLimits.documentsPerLayer; index++) await write(`note ${index}`, "Text");
    expect(await write("c", "more")).toMatchObject({
      code: "TOO_LARGE",
      details: { limit: contextLimits.documentsPerLayer },
    });
    for (let index = 0; index < contextLimits.revisionsPerDocument; index++) await write("note 1", "More");
    const { revisions } = (await rest("GET /context/documents/note%201/revisions")).body;
    expect([revisions.length, revisions.at(-1).version]).toEqual([contextLimits.revisionsPerDocument, 2]);
  });
});

describe("who may", () => {
  test("no key touches the organization's documents, nor does a member without the action", async () => {
    const path = "/context/documents/glossary";
    for (const route of [`DELETE ${path}`, `GET ${path}/revisions`, `POST ${path}/restore`])
      expect(
        (await admin(`${route}?layer=organization`, route.startsWith("POST") ? { version: 1 } : undefined)).body.error,
      ).toMatchObject({
        code: "PERMISSION_DENIED",
        details: { reason: "dashboard_only" },
      });
    const refusals = [
      await person.dashboard.mutate("update_organization_context", { document: "glossary", content: "Mine" }),
      await person.dashboard.mutate("delete_context_document", { document: "glossary", layer: "organization" }),
    ];
    for (const { error } of refusals) expect(error.details.required_action).toBe("context:Manage");
    await created("POST /context", { document: "Glossary.md", content: "A personal one." });
    expect((await created("GET /context")).organization.documents).toMatchObject([
      { content: "ARR is yearly revenue." },
    ]);
  });

  test("a personal document shows in no history or log, and goes with its member", async () => {
    const agent = await addAgent();
    const inputs = [{ content: "hush-text" }, { content: "hush-stale", expected_version: 9 }, { text: "hush-slip" }];
    for (const input of inputs) await agent.rest("POST /context", { document: "hush-name", ...input });
    await agent.rest("GET /context");

    const changes = await created("GET /changes?type=context_document");
    expect(changes.changes).toMatchObject([{ after: { name: "Glossary.md", version: 1 } }]);
    expect((await admin("GET /context/documents/hush-name/revisions")).status).toBe(404);
    const dump = async (table) => JSON.stringify(await gateway.storage.query(`SELECT * FROM "${table}"`));
    expect(await dump("CallPayload")).toContain("[PRIVATE]");
    for (const table of ["CallPayload", "ChangeRecord"]) expect(await dump(table)).not.toContain("hush");

    expect(await dump("ContextRevision")).toContain("hush");
    await created(`DELETE /users/${agent.user_id}`);
    for (const table of ["ContextDocument", "ContextRevision"]) expect(await dump(table)).not.toContain("hush");
  });
});
