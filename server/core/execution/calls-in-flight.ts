import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { Cancellation, type CancelSignal } from "@/server/platform/outbound/cancellation";
import { Roster } from "@/server/platform/roster";
import type { Core } from "../core";
import type { Caller } from "../identity/caller";
import { findPause, paused, pausesOf } from "../pauses/pauses";
import { crowdedAt, requireFairShare } from "./fair-share";
import type { JudgedCall } from "./judge";
import { RpcRequests } from "./rpc-requests";

const catchUpMs = 500;

/** A call from its verdict to its answer. Aborting it cancels it upstream. */
export class Flight extends Cancellation {
  readonly cancel = () => this.abort();

  constructor(
    readonly caller: Caller,
    readonly judged: JudgedCall,
    readonly client: CancelSignal | undefined,
  ) {
    super();
  }
}

/** The calls that this replica is running. */
export class CallsInFlight {
  rpcRequests!: RpcRequests;
  private core!: Core;
  private readonly flights = new Roster<Flight>();
  private timer: NodeJS.Timeout | undefined;

  start(core: Core): void {
    this.core = core;
    this.rpcRequests = new RpcRequests(core.tenants, core.database.kind === "sqlite");
    const stopPaused = (organizationId: string) =>
      this.stopPaused(organizationId).catch((error: unknown) =>
        logger.warn({ cause: messageOf(error) }, "Calls in flight could not be checked against pauses"),
      );
    core.tenants.onStale("pauses", (organizationId) => void stopPaused(organizationId));

    // While the change channel is down, pauses go unheard.
    let { mark } = core.tenants;
    this.timer = setInterval(() => {
      if (!core.tenants.mayHaveChangedSince(mark)) return;
      mark = core.tenants.mark;
      for (const id of new Set([...this.flights].map(({ caller }) => caller.organization.id))) void stopPaused(id);
    }, catchUpMs).unref();
  }

  stop(): Promise<void> {
    clearInterval(this.timer);
    return Promise.resolve();
  }

  get count(): number {
    return this.flights.size;
  }

  /** `client` aborts when the caller cancels the call. */
  begin(caller: Caller, judged: JudgedCall, client: CancelSignal | undefined): Flight {
    if (this.flights.size >= crowdedAt) requireFairShare(this.flights, caller);
    const flight = new Flight(caller, judged, client);
    this.flights.add(flight);
    if (client?.aborted) flight.abort();
    else client?.addEventListener("abort", flight.cancel);
    return flight;
  }

  end(flight: Flight): void {
    this.flights.delete(flight);
    flight.client?.removeEventListener("abort", flight.cancel);
  }

  async stopPaused(organizationId: string): Promise<void> {
    const pauses = await pausesOf(this.core.tenants, organizationId);
    for (const flight of this.flights) {
      const { connection, tool } = flight.judged;
      const pause = findPause(pauses, flight.caller, connection.id, tool.effect);
      if (pause) flight.abort(paused(pause));
    }
  }
}
