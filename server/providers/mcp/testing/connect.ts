import { onTestFinished, vi } from "vitest";
import type { JsonObject } from "@/server/platform/json";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import type { LocalServer } from "@/test/support/local-server";
import { placeCredential, type Credential } from "../../credential";
import type { ImportedTools, ToolDefinition, UpstreamTarget } from "../../provider";
import { mcpUpstream } from "../mcp-upstream";

export function targetOf(server: LocalServer, credential?: Credential): UpstreamTarget {
  onTestFinished(() => server.stop());
  const http = new OutboundClient({ origin: server.origin, allowPrivateNetwork: true });
  return { url: new URL("/mcp", server.origin), http, credential: placeCredential(credential) };
}

export async function importMcp(target: UpstreamTarget) {
  const upstream = mcpUpstream(target);
  try {
    return (await upstream.listTools?.()) as ImportedTools;
  } finally {
    await upstream.close?.();
  }
}

/** As the catalog does: one link reads the tools, and another carries the calls. */
export async function connect(server: LocalServer, credential?: Credential) {
  const target = targetOf(server, credential);
  const { tools } = await importMcp(target);
  const onListChanged = vi.fn();
  const upstream = mcpUpstream(target, { onListChanged });
  onTestFinished(() => upstream.close?.());
  const call = (name: string, args: JsonObject = {}, deadline = deadlineIn(5)) =>
    upstream.call(tools.find((tool) => tool.sourceName === name) as ToolDefinition, args, deadline);
  return { tools, upstream, call, onListChanged };
}
