import type { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { findRefusal } from "@/server/core/access/actions";
import { hasFeature } from "@/server/core/plans/plans";
import { getServedSkill, listServedSkills, readServedFolder } from "@/server/core/skills/transfer/served-skills";
import type { McpExchange } from "./exchange";

const withCursor = { params: z.object({ cursor: z.string().optional() }).default({}) };
const withUri = { params: z.object({ uri: z.string() }) };

/** What a caller may read is their own, and can change at any time. */
const uncached = { ttlMs: 0, cacheScope: "private" };

/** The SDK's own extension would take over `resources/read`, which also serves the context. */
export function serveSkillsExtension(server: McpServer["server"], exchange: McpExchange): void {
  const { caller } = exchange;
  // A host lists skills as it connects, and would show a refusal as a fault of the server.
  if (hasFeature(caller.organization, "skills") && !findRefusal(caller, listServedSkills))
    server.registerCapabilities({ extensions: { "io.modelcontextprotocol/skills": { directoryRead: true } } });

  server.setRequestHandler("skills/list", withCursor, async (params) => ({
    ...(await exchange.run(listServedSkills, params)),
    ...uncached,
  }));
  server.setRequestHandler("skills/get", withUri, async (params) => ({
    ...(await exchange.run(getServedSkill, params)),
    ...uncached,
  }));
  server.setRequestHandler("resources/directory/read", withUri, async (params) => ({
    ...(await exchange.run(readServedFolder, params)),
    ...uncached,
  }));
}
