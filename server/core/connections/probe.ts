import { joinChunks } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import { deadlineIn, type Deadline } from "@/server/platform/outbound/exchange";
import type { Provider } from "@/server/providers/builtin/define-provider";
import { testAction, unlistedTool } from "@/server/providers/connectors/definitions";
import type { HeldCredential } from "@/server/providers/credential";
import { labelAt } from "@/server/providers/oauth/account";
import { oauthTimeoutSeconds } from "@/server/providers/oauth/guarded-fetch";
import type { ToolDefinition, ToolOutput } from "@/server/providers/provider";
import { readUnread } from "@/server/providers/read-unread";
import { accessDenied, decideAccess } from "../access/tool-access";
import { CallTrace } from "../analytics/call-trace";
import { providerOf } from "../builtins/builtin-source";
import type { CatalogService } from "../catalog/catalog";
import { openLink } from "../catalog/service-link";
import { connectionReport } from "../connectors/ask-system";
import { isConnector } from "../connectors/connector-source";
import { judge } from "../execution/judge";
import type { OperationContext } from "../operations/operation";
import { pausesOf, requireUnpaused } from "../pauses/pauses";
import { redactError, redactText } from "../redaction/redaction";
import { chooseConnection, type ChosenConnection } from "./choose-connection";
import type { SavedConnection } from "./connection-view";

const listing = "tools/list";

const probeToolOf = ({ tools }: CatalogService, { probe }: Provider) =>
  tools.find(({ sourceName }) => sourceName === probe.action);

function definitionOf({ probe }: Provider): ToolDefinition {
  return { sourceName: probe.action, effect: "read", description: "", inputSchema: {}, binding: {} };
}

/** Nothing, if no read of the service is known to be harmless. */
export function probeNameOf(service: CatalogService): string | undefined {
  const provider = providerOf(service.link.source);
  if (isConnector(service)) return testAction;
  if (!provider) return service.kind === "mcp" ? listing : undefined;
  const tool = probeToolOf(service, provider);
  return tool?.effect === "write" ? undefined : (tool?.name ?? provider.probe.action);
}

function accountIn({ result, unread }: ToolOutput, { probe }: Provider, secrets: string[]): string | undefined {
  if (!probe.connectedAs) return undefined;
  const value: Json = unread ? readUnread(unread.format, joinChunks(unread.chunks)).result : result;
  const label = labelAt(value, probe.connectedAs);
  return label === null ? undefined : redactText(label, secrets);
}

/** A probe is judged as any call is, but has no record of its own. */
async function judgeProbe(context: OperationContext, service: CatalogService, connectionId: string | undefined) {
  const provider = providerOf(service.link.source);
  const [listed, args] = [provider && probeToolOf(service, provider), provider?.probe.arguments ?? {}];
  if (listed)
    return judge(context, { toolName: listed.name, args, connectionId }, new CallTrace(context, listed.name, args));
  const verdict = decideAccess(context.caller, service);
  if (!verdict.allowed) throw accessDenied(service.name, verdict);
  const { core, caller } = context;
  requireUnpaused(await pausesOf(core.tenants, caller.organization.id), caller, connectionId, "read");
  return { connection: await chooseConnection(context, { service }, connectionId), args };
}

/** Answers the account's name, if the probe gives one. */
export async function runProbe(
  context: OperationContext,
  service: CatalogService,
  saved: SavedConnection | undefined,
  deadline: Deadline,
): Promise<string | undefined> {
  const provider = providerOf(service.link.source);
  const { connection, args } = await judgeProbe(context, service, saved?.id);
  const masked = (used: Pick<ChosenConnection, "secrets">) => (error: unknown) => {
    throw error instanceof ToolgateError ? redactError(error, used.secrets) : error;
  };
  if (provider) {
    const output = await connection.call(definitionOf(provider), args, deadline).catch(masked(connection));
    return accountIn(output, provider, connection.secrets);
  }
  if (isConnector(service)) {
    const { result } = await connection.call(unlistedTool(testAction), {}, deadline).catch(masked(connection));
    const name = connectionReport.parse(result).connected_as;
    return name && redactText(name, connection.secrets);
  }
  if (saved) await context.core.connections.linkOf(service, saved).listTools(deadline);
  return undefined;
}

/** Asks a built-in service's provider whose credential this is, before it is stored. Answers nothing if it doesn't say. */
export async function askWhose({ link }: CatalogService, credential: HeldCredential): Promise<string | undefined> {
  const provider = providerOf(link.source);
  if (!provider?.probe.connectedAs) return undefined;
  const asked = openLink({ ...link, credential });
  return asked.upstream
    .call(definitionOf(provider), provider.probe.arguments ?? {}, deadlineIn(oauthTimeoutSeconds))
    .then(
      (output) => accountIn(output, provider, asked.secrets),
      () => undefined,
    );
}
