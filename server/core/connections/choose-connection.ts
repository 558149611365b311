import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import type { Deadline } from "@/server/platform/outbound/exchange";
import type { OnProgress, ToolDefinition, ToolOutput, Upstream } from "@/server/providers/provider";
import { isAiService } from "../ai/ai-service";
import { modelConnection } from "../ai/model-connection";
import type { CatalogService } from "../catalog/catalog";
import type { OperationContext } from "../operations/operation";
import { connectionNotFound, ignoredByRule, notConnected, withFix } from "./auth-errors";
import { connectionsOf, nameOf, requiresConnection, usableConnections } from "./connection-access";
import { viewOf, type SavedConnection } from "./connection-view";

/** The account that a call acts as. */
export interface ChosenConnection {
  /** Null for a call that carries no credential. */
  readonly id: string | null;
  readonly name?: string;
  readonly connectedAs?: string;
  /** What must never come back. Read after a call, it holds the token that the call renewed too. */
  readonly secrets: string[];
  /** Calls with a working token. A failure of the credential says how to fix it. */
  call: Upstream["call"];
}

/** Among those that the caller may use. It never picks one of several, nor another than the one that is named. */
export async function chooseConnection(
  context: OperationContext,
  { service }: { service: CatalogService },
  connectionId: string | undefined,
): Promise<ChosenConnection> {
  if (isAiService(service) && !connectionId) return modelConnection(context);
  const [{ core, caller }, view] = [context, await viewOf(context)];
  const usable = usableConnections(view, caller, service);
  if (!connectionId && usable.length > 1) throw selectionRequired(service, usable);
  const saved = connectionId ? usable.find(({ id }) => id === connectionId) : usable[0];
  if (saved) return core.connections.linkOf(service, saved);
  if (connectionId) {
    const isIgnored = connectionsOf(view, caller, service).some(({ id }) => id === connectionId);
    throw isIgnored ? ignoredByRule(service) : connectionNotFound(connectionId, service.name);
  }
  if (requiresConnection(view, service)) throw notConnected(core.publicUrl, caller, view, service);
  return new NoConnection(service, core.publicUrl);
}

/** The service's own link, for a call that carries no credential but what its address holds. */
class NoConnection implements ChosenConnection {
  readonly id = null;

  constructor(
    private readonly service: CatalogService,
    private readonly publicUrl: string,
  ) {}

  get secrets(): string[] {
    return this.service.link.secrets;
  }

  call(tool: ToolDefinition, args: JsonObject, deadline: Deadline, onProgress?: OnProgress): Promise<ToolOutput> {
    return this.service.link.upstream.call(tool, args, deadline, onProgress).catch((error: unknown) => {
      throw withFix(error, this.publicUrl, this.service, tool);
    });
  }
}

function selectionRequired({ name }: CatalogService, usable: readonly SavedConnection[]): ToolgateError {
  const connections = usable.map((one) => ({
    connection_id: one.id,
    name: nameOf(one),
    connected_as: one.connectedAs,
  }));
  const message = `You have ${usable.length} connections to \`${name}\`. Nothing ran. Give the connection_id of one in details.connections; if it is unclear which, ask the user.`;
  return new ToolgateError("CONNECTION_SELECTION_REQUIRED", message, { connections });
}
