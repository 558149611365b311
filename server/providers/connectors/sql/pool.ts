import { Semaphore } from "async-mutex";
import { watchDeadline, type Deadline } from "@/server/platform/outbound/exchange";
import { sqlLimits } from "./limits";

export interface Link {
  readonly isAlive: boolean;
  /** Starts a transaction in which the server stops any statement after `timeoutMs`. */
  begin(writes: boolean, timeoutMs: number): Promise<void>;
  end(how: "COMMIT" | "ROLLBACK"): Promise<void>;
  /** Stops the running statement on the server, and closes. */
  abort(): void;
  close(): void;
}

/** The server's own limit comes just after the call's, since MySQL answers some interrupted statements as if whole. */
export const serverTimeoutMs = (deadline: Deadline) => Math.max(1, Math.ceil(deadline.at - performance.now())) + 100;

/** Connections that each serve one transaction at a time. The drivers' pools can neither time out nor cancel a call. */
export class Pool<Session extends Link> {
  private readonly turns = new Semaphore(sqlLimits.connections);
  private readonly idle = new Map<Session, NodeJS.Timeout>();
  private isClosed = false;

  constructor(private readonly connect: (timeoutMs: number) => Promise<Session>) {}

  transact<T>(writes: boolean, deadline: Deadline, work: (session: Session) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      let session: Session | undefined;
      let isStopped = false;
      const unwatch = watchDeadline(
        deadline,
        "The database",
        () => session !== undefined,
        (error) => {
          isStopped = true;
          unwatch();
          session?.abort();
          reject(error);
        },
      );
      const run = async () => {
        const begun = isStopped ? undefined : await this.begin(writes, deadline);
        if (!begun) return;
        let isCommitted = false;
        try {
          if (isStopped) return;
          session = begun;
          const result = await work(begun);
          if (writes) await begun.end("COMMIT");
          isCommitted = writes;
          resolve(result);
        } catch (error) {
          reject(error instanceof Error ? error : new Error(String(error)));
        } finally {
          // The caller has its answer, and doesn't wait for this.
          if (!isCommitted && begun.isAlive) await begun.end("ROLLBACK").catch(() => begun.close());
          session = undefined;
          this.rest(begun);
        }
      };
      void this.turns.runExclusive(run).catch(reject).finally(unwatch);
    });
  }

  private async begin(writes: boolean, deadline: Deadline): Promise<Session> {
    for (;;) {
      const rested = [...this.idle.keys()].at(-1);
      if (rested) this.forget(rested);
      const session = rested ?? (await this.connect(serverTimeoutMs(deadline)));
      const timer = setTimeout(() => session.close(), serverTimeoutMs(deadline));
      try {
        await session.begin(writes, serverTimeoutMs(deadline));
        return session;
      } catch (error) {
        session.close();
        // One that rested may have been dropped by the server meanwhile.
        if (!rested) throw error;
      } finally {
        clearTimeout(timer);
      }
    }
  }

  private rest(session: Session): void {
    const retire = () => {
      this.forget(session);
      session.close();
    };
    if (this.isClosed || !session.isAlive) retire();
    else this.idle.set(session, setTimeout(retire, sqlLimits.idleMs).unref());
  }

  private forget(session: Session): void {
    clearTimeout(this.idle.get(session));
    this.idle.delete(session);
  }

  /** Running transactions finish first. */
  close(): void {
    this.isClosed = true;
    for (const session of this.idle.keys()) {
      this.forget(session);
      session.close();
    }
  }
}
