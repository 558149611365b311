import { ResourceNotFoundError, type McpServer } from "@modelcontextprotocol/server";
import { getContext } from "@/server/core/context/get-context";
import { readServedFile } from "@/server/core/skills/transfer/served-skills";
import { shorten } from "@/server/platform/text";
import type { McpExchange } from "./exchange";

const currentContext = {
  uri: "context://current",
  name: "current_context",
  title: "Your context",
  description: "What your user and their organization want you to know, with their skills and time zone.",
  mimeType: "text/markdown",
};

export function serveResources(server: McpServer["server"], exchange: McpExchange): void {
  server.registerCapabilities({ resources: {} });
  server.setRequestHandler("resources/list", () => ({ resources: [currentContext] }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", async ({ params: { uri } }) => {
    if (uri.startsWith("skill://")) return { contents: [await exchange.run(readServedFile, { uri })] };
    if (uri !== currentContext.uri) throw new ResourceNotFoundError(shorten(uri, 256));
    const { markdown } = (await exchange.run(getContext, { format: "markdown" })) as { markdown: string };
    return { contents: [{ uri, mimeType: currentContext.mimeType, text: markdown }] };
  });
}
