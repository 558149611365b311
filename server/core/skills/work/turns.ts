import { Mutex, Semaphore } from "async-mutex";
import { ToolgateError } from "@/server/platform/errors";
import type { OperationContext } from "../../operations/operation";

const MAX_WAITING_PER_MEMBER = 64;

/** Bounds how many heavy requests hold files in memory at once. A member has one turn, and so never takes them all. */
export class Turns {
  private readonly all: Semaphore;
  private readonly members = new Map<string, { own: Mutex; count: number }>();

  /** `what` is plural: "imports". */
  constructor(
    private readonly what: string,
    atOnce: number,
  ) {
    this.all = new Semaphore(atOnce);
  }

  async take<T>({ caller, origin }: OperationContext, work: () => Promise<T>): Promise<T> {
    const member = this.members.get(caller.member.id) ?? { own: new Mutex(), count: 0 };
    if (member.count >= MAX_WAITING_PER_MEMBER) {
      throw new ToolgateError("RATE_LIMITED", `You have ${member.count} ${this.what} waiting. Retry when they end.`);
    }
    this.members.set(caller.member.id, member);
    member.count++;
    try {
      return await member.own.runExclusive(() =>
        this.all.runExclusive(() => {
          if (origin.signal?.aborted) throw new ToolgateError("CANCELLED", "The request was cut off.");
          return work();
        }),
      );
    } finally {
      if (--member.count === 0) this.members.delete(caller.member.id);
    }
  }
}
