import { startLocalServer } from "@/test/support/local-server";
import { mailTools } from "@/test/support/mail-tools";
import { noteTools, textResult, type FakeTool } from "@/test/support/mcp-upstream";
import { paymentTools } from "@/test/support/payment-tools";

const reads = (name: string, answer: object): FakeTool => ({
  name,
  readOnly: true,
  run: () => textResult(JSON.stringify(answer)),
});

/** The MCP servers that the examples take for granted. */
export const exampleTools: Record<string, FakeTool[]> = {
  billing: paymentTools,
  deploy: [reads("get_config", { database: "postgres://app:hunter2hunter2@db/app", next_cursor: "dXNlcjo0Mg" })],
  files: [reads("list", { files: [] })],
  images: [{ name: "generate" }],
  mail: mailTools,
  notes: [...noteTools, reads("find", { notes: [{ title: "Outage" }] })],
  quotes: [reads("latest", {})],
  shelf: [
    reads("list_books", { rows: Array.from({ length: 2000 }, (_, at) => ({ title: `Book ${at}` })), next: "page-2" }),
  ],
  tickets: [
    {
      ...reads("search", { tickets: [] }),
      description: "Find a ticket.",
      inputSchema: { type: "object", properties: { query: { type: "string" } } },
    },
    { name: "delete" },
  ],
  tracker: [{ name: "create" }],
};

const petId = { name: "petId", in: "path", required: true, schema: { type: "integer" } };
const operation = (operationId: string) => ({
  operationId,
  parameters: [petId],
  responses: { 200: { description: "OK" } },
});

export const petstoreAt = (origin: string) => ({
  openapi: "3.0.0",
  info: { title: "Pets", version: "1" },
  servers: [{ url: origin }],
  paths: { "/pets/{petId}": { get: operation("getPetById"), delete: operation("deletePet") } },
});

/** One server for Hacker News, GitHub, an API with a description, a plain one and a webhook's receiver. */
export function startExampleApi() {
  return startLocalServer(({ url, headers }, response) => {
    const answers: [RegExp, object][] = [
      [/\/openapi\.(json|yaml)$/, petstoreAt(`http://${headers.host}`)],
      [/^\/search\?/, { nbHits: 1, nbPages: 1, hits: [{ objectID: "8863", title: "SQLite" }] }],
      [/^\/item\/8863\.json$/, { id: 8863, type: "story", title: "SQLite" }],
      [/^\/user$/, { login: "octocat" }],
      [/^\/repos\/acme\/site\/issues$/, { number: 1, title: "Broken link" }],
      [/^\/pets\/\d+$|\/orders\/|^\/services\//, {}],
    ];
    const answer = answers.find(([path]) => path.test(url))?.[1];
    response.writeHead(answer ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(answer ?? {}));
  });
}
