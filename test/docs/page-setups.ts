import { afterAll } from "vitest";
import { startDeviceFlow } from "@/test/support/authorize";
import { startEmbeddingsUpstream } from "@/test/support/embeddings-upstream";
import { startIdentityProvider } from "@/test/support/identity-provider";
import { startMcpUpstream } from "@/test/support/mcp-upstream";
import { modelKey, startModelUpstream } from "@/test/support/model-upstream";
import { startPglite } from "@/test/support/pglite-server";
import { everydayScopes, type Reader } from "./reader";
import { exampleTools, petstoreAt } from "./stand-ins";

/** What to write in place of a page's placeholders and example addresses. */
export type Replacements = Record<string, string>;

/** `api` is the origin of `startExampleApi`. */
type Setup = (reader: Reader, api: string) => Promise<Replacements | undefined>;

/** A stand-in is on loopback, which the operator must allow. */
const inJson = (example: string, local: string) => ({ [`"${example}"`]: `"${local}", "allow_private_network": true` });

async function started<Server extends { stop(): Promise<unknown> }>({ stops }: Reader, starting: Promise<Server>) {
  const server = await starting;
  stops.push(() => server.stop());
  return server;
}

const services =
  (...names: string[]) =>
  async (reader: Reader) => {
    for (const name of names) await reader.addService({ name }, { tools: exampleTools[name] });
    return undefined;
  };

const all =
  (...setups: Setup[]): Setup =>
  async (reader, api) => {
    const replacements = {};
    for (const setup of setups) Object.assign(replacements, await setup(reader, api));
    return replacements;
  };

const hackerNews: Setup = async ({ created }, url) =>
  void (await created("PUT /services/hacker_news/source", {
    url,
    allow_private_network: true,
    settings: { search_url: url },
  }));

const github =
  (auth?: object): Setup =>
  async ({ created }, url) =>
    void (await created("PUT /services/github/source", { url, allow_private_network: true, auth }));

const member: Setup = async ({ addAgent }) => {
  const { user_id } = await addAgent();
  return { $USER_ID: user_id, $AGENT_ID: user_id, USER_ID: user_id };
};

const skill: Setup = async ({ created, write }) => {
  write("baking/SKILL.md", "---\nname: baking\ndescription: Bake bread.\n---\n\nKnead.\n");
  write("loaf.png", "A loaf");
  const { skill_id } = await created("POST /skills", { name: "Tea", description: "Make tea.", body: "Boil." });
  return { SKILL_ID: skill_id, $SKILL: skill_id };
};

const workflow = all(services("notes", "tracker"), async ({ created }) => {
  const { workflow_id } = await created("POST /workflows", { name: "Notes", steps: [{ tool_name: "notes_list" }] });
  return { $ID: workflow_id, '"workflow_id": "…"': `"workflow_id": "${workflow_id}"` };
});

const ranOnce =
  (tool: string): Setup =>
  async ({ created }) => ({ $EXECUTION_ID: (await created(`POST /tools/call/${tool}`, {})).execution_id });

const ticketsServer = async (reader: Reader) =>
  (await started(reader, startMcpUpstream({ tools: exampleTools.tickets }))).url;

let shop: Awaited<ReturnType<typeof startPglite>> | undefined;
afterAll(() => shop?.stop());

const shopDatabase: Setup = async () => {
  shop ??= await startPglite("CREATE TABLE customers (id int, email text); CREATE TABLE orders (id int);");
  const { url } = shop;
  const example = "postgresql://reader:password@db.example.com/shop";
  return { ...inJson(example, url), ...inJson(`${example}?sslmode=verify-full`, url) };
};

async function deviceKey({ url, approveLogin }: Reader, admin: boolean): Promise<string> {
  const scope = [...everydayScopes, ...(admin ? ["admin"] : [])].join(" ");
  const { user_code, poll } = await startDeviceFlow(url, { client_name: "Terminal", scope });
  await approveLogin(user_code, admin);
  return (await poll()).body.access_token;
}

/** The key that `toolgate login` would save, without its five seconds between polls. */
const signedIn =
  ({ admin = false } = {}): Setup =>
  async (reader) =>
    void (reader.env.TOOLGATE_API_KEY = await deviceKey(reader, admin));

/** What each page takes for granted. One that is not here needs only a gateway. */
export const pageSetups: Record<string, Setup> = {
  "docs/guides/add-a-service.md": all(hackerNews, async (reader) => {
    delete reader.env.TOOLGATE_API_KEY;
    return { "https://tickets.example/mcp": `${await ticketsServer(reader)} --allow-private-network` };
  }),
  "docs/guides/govern.md": all(hackerNews, signedIn({ admin: true })),
  "docs/guides/write-a-skill.md": signedIn(),
  "docs/guides/build-a-workflow.md": all(hackerNews, signedIn()),
  "docs/README.md": async ({ api_key }) => ({ YOUR_KEY: api_key }),
  "docs/clients.md": async ({ url }) => ({ "https://toolgate.example.com": url }),

  "docs/authorization.md": async (reader) => {
    await deviceKey(reader, false);
    return { APP_ID: (await reader.created("GET /apps")).apps[0].app_id };
  },
  "docs/built-in-services.md": hackerNews,
  "docs/calling-tools.md": all(services("notes"), async ({ created }, api) => {
    await created("POST /services", { name: "petstore", spec_url: `${api}/openapi.json`, allow_private_network: true });
    return undefined;
  }),
  "docs/command-line.md": all(
    hackerNews,
    github({ type: "bearer", token: "a-github-token" }),
    member,
    skill,
    async ({ write }, api) => {
      write("report.md", "The link is broken.");
      write("petstore.yaml", JSON.stringify(petstoreAt(api)));
      write("auth.json", '{ "type": "bearer", "token": "a-petstore-token" }');
      return { "--spec-file": "--allow-private-network --spec-file" };
    },
  ),
  "docs/configuration-file.md": async () => ({ "apply toolgate.yaml": "apply toolgate.yaml --yes" }),
  "docs/connections.md": all(github(), async () => ({
    "github_pat_…": "github_pat_0123456789",
    '"…"': '"from-the-provider"',
  })),
  "docs/connectors.md": shopDatabase,
  "docs/consent.md": services("billing"),
  "docs/databases.md": shopDatabase,
  "docs/directory.md": async (reader) => inJson("https://mcp.sentry.dev/mcp", await ticketsServer(reader)),
  "docs/failures.md": services("notes"),
  "docs/hosted-ai.md": async (reader) => {
    const model = await started(reader, startModelUpstream());
    model.script('{"label":"billing","labels":["billing"]}');
    return { ...inJson("https://api.openai.com/v1", model.settings.url), "sk-…": modelKey };
  },
  "docs/logs.md": all(services("notes"), ranOnce("notes_list")),
  "docs/openapi.md": async (_, api) => inJson("https://kitchen.example/openapi.yaml", `${api}/openapi.yaml`),
  "docs/parameter-policies.md": all(services("mail"), member),
  "docs/people.md": all(services("tickets"), async () => ({ "npm start --": "toolgate" })),
  "docs/permissions.md": all(services("tickets"), member),
  "docs/plain-apis.md": async (_, api) => {
    const request = '{"method":"POST","path":"/orders/7/notes","query":{"notify":true},"body":{"text":"Late"}}';
    return {
      ...inJson("https://shop.example/api/v1", api),
      '"token": "…"': '"token": "a-shop-token"',
      '"execution_id": "…"': `"execution_id": "'$(toolgate call shop_request '${request}' --yes --json | jq -r .execution_id)'"`,
    };
  },
  "docs/plans.md": async ({ organization_id }) => ({ $ORGANIZATION_ID: organization_id }),
  "docs/redaction.md": services("deploy", "files"),
  "docs/results.md": all(services("shelf"), ranOnce("shelf_list_books")),
  "docs/schedules.md": workflow,
  "docs/search-tuning.md": async (reader) => ({
    ...inJson("https://api.openai.com/v1", (await started(reader, startEmbeddingsUpstream())).settings.url),
    "sk-…": modelKey,
  }),
  "docs/search.md": member,
  "docs/services.md": async (reader, api) => ({
    ...inJson("https://tickets.example/mcp", await ticketsServer(reader)),
    ...inJson("https://kitchen.example/docs", `${api}/docs`),
    '"…"': '"a-tickets-token"',
  }),
  "docs/single-sign-on.md": async (reader) =>
    inJson("https://login.example.com", (await started(reader, startIdentityProvider(reader.url))).issuer),
  "docs/skill-files.md": all(skill, async ({ write }) => void write(".claude/skills/.keep", "")),
  "docs/skills.md": skill,
  "docs/spending.md": all(services("images"), member),
  "docs/tool-changes.md": async ({ addService, created }) => {
    const tools = [...exampleTools.tickets];
    await addService({ name: "tickets" }, { tools, pageSize: 10 });
    tools.push({ name: "close" });
    await created("POST /services/tickets/refresh", {});
    return { '"…"': JSON.stringify((await created("GET /services/tickets/changes")).version) };
  },
  "docs/webhooks.md": async (_, api) => inJson("https://hooks.slack.com/services/…", `${api}/services/finance`),
  "docs/workflow-runs.md": workflow,
  "docs/workflows.md": workflow,
  "docs/x402.md": services("quotes"),
};
