import { z } from "zod";
import { digest, newToken } from "@/server/platform/crypto/tokens";
import type { NetworkAgent } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { quoted } from "@/server/platform/text";
import { version } from "@/server/platform/version";
import type { Guarded } from "../access/escalation-guard";
import type { Catalog } from "../catalog/catalog";
import { catalogOf, isVisible } from "../catalog/lookup";
import { managesServices, readsServices } from "../catalog/service-operations";
import { networkAgentField } from "../catalog/source-fields";
import { idField } from "../operations/fields";
import { adds, defineOperation, overwrites, type OperationContext } from "../operations/operation";
import { networkLimits } from "./limits";
import { agentSettings, tokenPrefix } from "./protocol";

const named = z.strictObject({ network_agent_id: idField });

const agentRow = z.object({
  network_agent_id: z.string(),
  name: z.string(),
  status: z.enum(["online", "offline", "never_connected", "revoked"]),
  copies: z.array(z.object({ hostname: z.string(), version: z.string(), connected_at: z.string() })),
  version: z.string().nullable().describe("Of the copy that connected last, as its settings are."),
  ...agentSettings.shape,
  last_seen_at: z.string().nullable(),
  services: z.array(z.string()),
  warnings: z.array(z.string()),
  created_at: z.string(),
});

const withToken = agentRow.extend({
  token: z.string().describe("Shown only now."),
  command: z.string().describe("Starts it, once the hosts that it may reach are filled in."),
});

const servedBy = (catalog: Catalog, name: string) =>
  [...catalog.services.values()].filter(({ link }) => link.source.networkAgent === name);

async function describeAgent(context: OperationContext, row: NetworkAgent): Promise<z.output<typeof agentRow>> {
  const copies = context.core.networks.switchboard.copies.serving(row).map(({ presence }) => presence);
  const report = JSON.parse(row.lastReport ?? "{}") as { version?: string; settings?: z.output<typeof agentSettings> };
  const otherVersions = [...new Set(copies.map((copy) => copy.version))].filter((one) => one !== version);
  const services = servedBy(await catalogOf(context), row.name).filter((one) => isVisible(context.caller, one));
  const warnings = [
    row.lastRefusal,
    otherVersions.length > 0 &&
      `It runs ${otherVersions.join(" and ")}, and the gateway ${version}. Upgrade the older.`,
    new Set(copies.map(({ settingsDigest }) => settingsDigest)).size > 1 &&
      "Its copies have different settings, so a call may work on one and be refused on another.",
  ];
  return {
    network_agent_id: row.id,
    name: row.name,
    status: !row.tokenHash ? "revoked" : copies.length > 0 ? "online" : row.lastReport ? "offline" : "never_connected",
    copies: copies.map((copy) => ({ hostname: copy.hostname, version: copy.version, connected_at: copy.connectedAt })),
    version: report.version ?? null,
    ...(report.settings ?? { allow: [], reference_prefixes: [], commands: [] }),
    last_seen_at: (copies.length > 0 ? new Date() : row.lastSeenAt)?.toISOString() ?? null,
    services: services.map(({ name }) => name),
    warnings: warnings.filter((warning) => typeof warning === "string"),
    created_at: row.createdAt.toISOString(),
  };
}

async function describeWithToken(context: OperationContext, row: NetworkAgent, token: string) {
  // Not with the settings that a copy last reported: whoever had stolen the earlier token could have chosen those.
  const command = `TOOLGATE_AGENT_TOKEN=${token} toolgate agent --url ${context.core.publicUrl} --allow HOST:PORT`;
  return { ...(await describeAgent(context, row)), token, command };
}

async function requireAgent({ rows }: Pick<Guarded, "rows">, id: string): Promise<NetworkAgent> {
  const row = await rows.networkAgent.findUnique({ where: { id } });
  if (row) return row;
  throw new ToolgateError(
    "NOT_FOUND",
    `No data-plane agent has the id \`${id}\`. Call list_network_agents for the ids.`,
  );
}

/** Whoever holds the token is sent its services' calls and stored credentials, and can answer as they like. */
function requireMayHoldToken({ author, catalog }: Guarded, name: string): void {
  if (author.member.role === "owner" || servedBy(catalog, name).length === 0) return;
  const message = `Only an owner can make a token for \`${name}\`, since it would be sent its services' calls and credentials. You can revoke it.`;
  throw new ToolgateError("PERMISSION_DENIED", message, { reason: "owner_only" });
}

/** Null revokes it. The earlier token's sockets are cut before this returns, and on other replicas as they hear of it. */
async function setToken(context: OperationContext, id: string, token: string | null): Promise<NetworkAgent> {
  const row = await context.change(["catalog"], async (guarded) => {
    const { name, tokenHash } = await requireAgent(guarded, id);
    if (token) requireMayHoldToken(guarded, name);
    const [before, after] = [
      { name, revoked: !tokenHash },
      { name, revoked: !token, ...(token && { token: "replaced" }) },
    ];
    guarded.record({ type: "network_agent", targetId: id, before, after });
    return guarded.rows.networkAgent.update({ where: { id }, data: { tokenHash: token && digest(token) } });
  });
  await cutLinks(context, row);
  return row;
}

async function cutLinks({ core }: OperationContext, row: NetworkAgent): Promise<void> {
  core.networks.switchboard.forgetRelayed(row);
  await core.networks.switchboard.checkTokens(row.organizationId);
}

const listNetworkAgents = defineOperation({
  name: "list_network_agents",
  description:
    "List the data-plane agents, which serve local_only services from inside a private network, with their health.",
  route: "GET /network-agents",
  input: z.strictObject({}),
  output: z.object({ network_agents: z.array(agentRow), total: z.int(), has_more: z.literal(false) }),
  ...readsServices,
  async run(context) {
    const rows = await context.rows.networkAgent.findMany({ orderBy: { id: "asc" } });
    const network_agents = await Promise.all(rows.map((row) => describeAgent(context, row)));
    return { network_agents, total: rows.length, has_more: false as const };
  },
});

const createNetworkAgent = defineOperation({
  name: "create_network_agent",
  description: "Add a data-plane agent. It answers with the token that `toolgate agent` connects with.",
  route: "POST /network-agents",
  input: z.strictObject({ name: networkAgentField.describe("Its services name it by this, so it can't be changed.") }),
  output: withToken,
  ...managesServices,
  annotations: adds,
  async run(context, { name }) {
    const token = newToken(tokenPrefix);
    const row = await context.change(["catalog"], async (guarded) => {
      const { rows, record, author } = guarded;
      if (await rows.networkAgent.findFirst({ where: { name } }))
        throw new ToolgateError(
          "CONFLICT",
          `A data-plane agent is named \`${name}\` already. Its copies share one token.`,
        );
      const most = networkLimits.agentsPerOrganization;
      if ((await rows.networkAgent.count()) >= most)
        throw new ToolgateError("CONFLICT", `There are ${most} data-plane agents, the limit. Delete one.`);
      requireMayHoldToken(guarded, name);
      const id = newId();
      record({ type: "network_agent", targetId: id, after: { name } });
      return rows.networkAgent.create({
        data: { id, organizationId: author.organization.id, name, tokenHash: digest(token) },
      });
    });
    return describeWithToken(context, row, token);
  },
});

const rotateNetworkAgent = defineOperation({
  name: "rotate_network_agent",
  description: "Give a data-plane agent a new token, a revoked one too. Copies that have the earlier one are cut off.",
  route: "POST /network-agents/{network_agent_id}/rotate",
  input: named,
  output: withToken,
  ...managesServices,
  annotations: overwrites,
  async run(context, { network_agent_id }) {
    const token = newToken(tokenPrefix);
    return describeWithToken(context, await setToken(context, network_agent_id, token), token);
  },
});

const revokeNetworkAgent = defineOperation({
  name: "revoke_network_agent",
  description: "Cut off a data-plane agent at once. Its services stay, and their calls fail until it has a new token.",
  route: "POST /network-agents/{network_agent_id}/revoke",
  input: named,
  output: agentRow,
  ...managesServices,
  annotations: overwrites,
  run: async (context, { network_agent_id }) => describeAgent(context, await setToken(context, network_agent_id, null)),
});

const deleteNetworkAgent = defineOperation({
  name: "delete_network_agent",
  description: "Cut off and delete a data-plane agent that serves no service.",
  route: "DELETE /network-agents/{network_agent_id}",
  input: named,
  output: named,
  ...managesServices,
  annotations: overwrites,
  async run(context, { network_agent_id: id }) {
    const row = await context.change(["catalog"], async (guarded) => {
      const { name } = await requireAgent(guarded, id);
      const served = servedBy(guarded.catalog, name);
      const shown = served.filter((service) => isVisible(guarded.author, service)).map((service) => service.name);
      if (served.length > 0)
        throw new ToolgateError(
          "CONFLICT",
          `\`${name}\` serves ${quoted(shown) || "services"}. Delete or move those first. To cut it off now, use revoke_network_agent.`,
        );
      guarded.record({ type: "network_agent", targetId: id, before: { name } });
      return guarded.rows.networkAgent.delete({ where: { id } });
    });
    await cutLinks(context, row);
    return { network_agent_id: id };
  },
});

export const networkOperations = [
  listNetworkAgents,
  createNetworkAgent,
  rotateNetworkAgent,
  revokeNetworkAgent,
  deleteNetworkAgent,
];
