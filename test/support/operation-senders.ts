import type { Operation } from "@/server/core/operations/operation";
import { connectMcp, trpcClient } from "./clients";

type Input = Record<string, any>;

/** Answers the operation's body, or a file as `{ download }`. */
export type Sender = (input: Input) => Promise<any>;

async function sendOverHttp(base: string, headers: object, { route = "GET /", takesFile }: Operation, input: Input) {
  const { file, ...rest } = Object.fromEntries(Object.entries(input).filter(([name]) => !route.includes(`{${name}}`)));
  const [method, path] = route.replace(/\{(\w+)\}/g, (_, name: string) => input[name]).split(" ");
  const isInQuery = method === "GET" || takesFile;
  const query = new URLSearchParams(
    Object.entries(isInQuery ? rest : {}).flatMap(([name, value]) => [value].flat().map((one) => [name, one])),
  );
  const reply = await fetch(`${base}${path}?${query}`, {
    method,
    headers: { ...headers, "content-type": takesFile?.at(-1) ?? "application/json" },
    body: isInQuery ? file : JSON.stringify(rest),
  });
  return reply.headers.has("content-disposition") ? { download: await reply.text() } : reply.json();
}

/** The ways to call an operation, by interface. */
export async function interfacesOf(url: string, { apiKey, cookie }: { apiKey: string; cookie?: string }) {
  const { call } = await connectMcp(url, apiKey);
  const overDashboard = (operation: Operation, input: Input) =>
    operation.takesFile || operation.givesFile
      ? sendOverHttp(`${url}/api/files`, { cookie }, operation, input)
      : trpcClient(url, cookie)[operation.annotations.readOnlyHint ? "query" : "mutate"](operation.name, input);
  return (operation: Operation) =>
    Object.entries<Sender | false | undefined>({
      MCP: operation.group && ((input) => call(operation.name, input)),
      REST: operation.route && ((input) => sendOverHttp(`${url}/api/v1`, { "x-api-key": apiKey }, operation, input)),
      dashboard: cookie !== undefined && ((input) => overDashboard(operation, input)),
    }).filter((entry): entry is [string, Sender] => Boolean(entry[1]));
}
