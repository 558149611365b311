import { ToolgateError } from "@/server/platform/errors";
import type { Upstream } from "@/server/providers/provider";
import type { CatalogTool } from "../catalog/catalog";
import type { OperationContext } from "../operations/operation";

/** The account that a call acts as. */
export interface ChosenConnection {
  /** Null for a call that carries no credential. */
  id: string | null;
  name?: string;
  connectedAs?: string;
  /** What must never come back. Read after a call, it holds the token that the call renewed too. */
  readonly secrets: string[];
  /** Calls with a working token. A failure of the credential says how to fix it. */
  call: Upstream["call"];
}

/** Among those that the caller may use. It never picks one of several. */
export function chooseConnection(
  { core }: OperationContext,
  { service }: CatalogTool,
  connectionId: string | undefined,
): Promise<ChosenConnection> {
  if (connectionId && connectionId !== service.connection?.id) {
    const message = `\`${service.name}\` has no connection \`${connectionId}\`. Leave connection_id out to use its shared one.`;
    throw new ToolgateError("CONNECTION_NOT_FOUND", message);
  }
  const { upstream, secrets } = service.link;
  const advise = (error: unknown): never => {
    if (!(error instanceof ToolgateError) || !error.code.startsWith("AUTH_")) throw error;
    const url = `${core.publicUrl}/services/${service.name}`;
    throw new ToolgateError(error.code, error.message, { ...error.details, url });
  };
  const id = service.connection?.id ?? null;
  return Promise.resolve({ id, secrets, call: (...call) => upstream.call(...call).catch(advise) });
}
