import { Cancellation } from "@/server/platform/outbound/cancellation";
import { Roster } from "@/server/platform/roster";
import type { Tenants } from "../tenancy/tenants";

/** How a 2025 MCP client names a request. Its id is unique only to that client, and clients can share a key. */
export interface RpcName {
  keyId: string | undefined;
  id: string | number;
  /** The random label that `initialize` gave the client, if it sends that back. */
  session: string | undefined;
  /** With no session, these are all that tells clients apart. */
  address?: string;
  agent?: string;
}

export class RpcRequest extends Cancellation {
  endedMs = Infinity;

  constructor(readonly name: RpcName) {
    super();
  }
}

const notePrefix = "cancel ";
/** A cancellation can cross its own call's answer on the wire. */
const [crossingMs, rememberedCount] = [1000, 64];

const isSame = (a: RpcName, b: RpcName) =>
  a.id === b.id && a.keyId === b.keyId && a.session === b.session && a.address === b.address && a.agent === b.agent;

/** The requests that `notifications/cancelled` can name. In doubt, none is cancelled. */
export class RpcRequests {
  private readonly open = new Roster<RpcRequest>();
  /** The latest of those with no session. */
  private readonly ended: RpcRequest[] = [];
  private endedCount = 0;

  constructor(
    private readonly tenants: Tenants,
    private readonly isOnlyReplica: boolean,
  ) {
    tenants.onBroadcast((note) => {
      if (note.startsWith(notePrefix)) this.cancelHere(JSON.parse(note.slice(notePrefix.length)) as RpcName);
    });
  }

  begin(name: RpcName): RpcRequest {
    const request = new RpcRequest(name);
    this.open.add(request);
    return request;
  }

  end(request: RpcRequest): void {
    this.open.delete(request);
    if (request.name.session !== undefined) return;
    request.endedMs = performance.now();
    this.ended[this.endedCount++ % rememberedCount] = request;
  }

  async cancel(name: RpcName): Promise<void> {
    // With no session, a namesake on another replica could be the one that is meant.
    if (name.session === undefined && !this.isOnlyReplica) return;
    if (!this.cancelHere(name) && !this.isOnlyReplica) await this.tenants.broadcast(notePrefix + JSON.stringify(name));
  }

  /** Answers whether any request here has that name. */
  private cancelHere(name: RpcName): boolean {
    const since = performance.now() - crossingMs;
    const named = [...this.open, ...this.ended].filter((one) => one.endedMs > since && isSame(one.name, name));
    if (named.length === 1) named[0]?.abort();
    return named.length > 0;
  }
}
