import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import type { OperationContext } from "../operations/operation";

export const snapshotLifetimeMs = 5 * 60 * 1000;

export const pagingFields = {
  limit: z.int().min(1).max(100).default(20),
  cursor: z.string().max(1000).optional().describe("next_cursor of the page before, with the same parameters."),
};

export const cursorExpired = () =>
  new ToolgateError("CURSOR_EXPIRED", "A cursor lasts five minutes. Start again from the first page.");

/** A cursor holds what later pages need to agree with the first. It is sealed to the caller and the parameters. */
export class Cursors<State extends { asOf: number }> {
  private readonly binding: string;

  constructor(
    private readonly context: OperationContext,
    parameters: object,
  ) {
    this.binding = `log cursor ${JSON.stringify([context.caller.member.id, parameters])}`;
  }

  write(state: State): string {
    return this.context.core.keyring.seal(JSON.stringify(state), this.binding);
  }

  read(cursor: string | undefined): State | undefined {
    if (!cursor) return undefined;
    let state: State;
    try {
      state = JSON.parse(this.context.core.keyring.open(cursor.trim(), this.binding)) as State;
    } catch {
      throw new ToolgateError(
        "INVALID_CURSOR",
        "The cursor is not from this query. Send the same parameters as for the first page.",
      );
    }
    if (Date.now() - state.asOf > snapshotLifetimeMs) throw cursorExpired();
    return state;
  }
}
