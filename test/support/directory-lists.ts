import { gzipSync } from "node:zlib";
import { startLocalServer } from "./local-server";

/** An entry as the MCP Registry lists it. */
export const registryEntry = (server: object, status = "active") => ({
  server: { description: "A server.", version: "1.0.0", ...server },
  _meta: { "io.modelcontextprotocol.registry/official": { status, isLatest: true } },
});

/** An entry as APIs.guru lists it, with an older version beside the preferred one. */
export const guruEntry = (swaggerUrl: string, info: object) => ({
  preferred: "2",
  versions: {
    "1": { swaggerUrl: `${swaggerUrl}?old`, info: { title: "Old", version: "1" } },
    "2": { swaggerUrl, updated: "2023-04-02T10:00:00.000Z", info: { version: "2", ...info } },
  },
});

/** Stands in for both public lists. Set `outage` to answer every request with it instead. */
export async function startDirectoryLists() {
  const lists = {
    registry: [] as any[],
    apis: {} as Record<string, unknown>,
    documents: {} as Record<string, object>,
    outage: undefined as { status: number; body: string } | undefined,
  };
  function registryPage(query: URLSearchParams) {
    const matches = lists.registry.filter(({ server }) =>
      server.name.toLowerCase().includes(query.get("search") ?? ""),
    );
    const start = matches.findIndex(({ server }) => `${server.name}:${server.version}` === query.get("cursor")) + 1;
    const servers = matches.slice(start, start + Number(query.get("limit") ?? 30));
    const last = start + servers.length < matches.length ? servers.at(-1).server : undefined;
    return { servers, metadata: { count: servers.length, nextCursor: last && `${last.name}:${last.version}` } };
  }
  const server = await startLocalServer(({ url }, response) => {
    if (lists.outage) return response.writeHead(lists.outage.status).end(lists.outage.body);
    const { pathname, searchParams } = new URL(url, "http://localhost");
    const answers = { ...lists.documents, "/v0.1/servers": registryPage(searchParams), "/v2/list.json": lists.apis };
    const body = (answers as Record<string, object>)[pathname];
    if (!body) return response.writeHead(404).end();
    const headers = { "content-type": "application/json", "content-encoding": "gzip" };
    return response.writeHead(200, headers).end(gzipSync(JSON.stringify(body)));
  });
  const env = { TOOLGATE_MCP_REGISTRY_URL: server.origin, TOOLGATE_APIS_GURU_URL: `${server.origin}/v2` };
  return Object.assign(lists, server, { env });
}
