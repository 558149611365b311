import { initTRPC, type TRPCError, type TRPCMutationProcedure, type TRPCQueryProcedure } from "@trpc/server";
import type { z } from "zod";
import type { Core } from "@/server/core/core";
import type { Caller } from "@/server/core/identity/caller";
import { claimByLink, type claimInput } from "@/server/core/identity/claim-instance";
import { operations, type KnownOperation } from "@/server/core/operations/all-operations";
import type { Operation, Origin } from "@/server/core/operations/operation";
import { runOperation } from "@/server/core/operations/run-operation";
import { errorKinds, ToolgateError } from "@/server/platform/errors";
import { jsonTextTransformer } from "@/server/platform/json";
import { toToolgateError } from "@/server/platform/unexpected-error";

export interface TrpcContext {
  core: Core;
  origin: Origin;
  /** Absent when nobody is signed in. */
  caller?: Caller;
}

const trpc = initTRPC.context<TrpcContext>().create({
  transformer: jsonTextTransformer,
  isDev: false,
  errorFormatter({ shape, error: thrown }) {
    const error = causeOf(thrown).toJSON();
    return {
      ...shape,
      message: error.message,
      data: { ...shape.data, httpStatus: errorKinds[error.code].status, error },
    };
  },
});

function causeOf(error: TRPCError): ToolgateError {
  if (error.code === "INTERNAL_SERVER_ERROR" || error.cause instanceof ToolgateError)
    return toToolgateError(error.cause);
  return new ToolgateError(error.code === "NOT_FOUND" ? "NOT_FOUND" : "INVALID_ARGUMENTS", error.message);
}

// Input is checked by the operation, as on every other interface.
const anyInput = trpc.procedure.input((input) => input ?? {});

function toProcedure(operation: Operation) {
  const resolve = async ({ ctx: { core, caller, origin }, input }: { ctx: TrpcContext; input: unknown }) => {
    if (!caller) throw new ToolgateError("UNAUTHENTICATED", "You are signed out. Sign in again.");
    const { body, error } = await runOperation(core, caller, origin, operation, input);
    if (error) throw ToolgateError.fromBody(error);
    return body;
  };
  return operation.annotations.readOnlyHint ? anyInput.query(resolve) : anyInput.mutation(resolve);
}

interface Signature<Input, Output> {
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- tRPC's way to make the argument optional
  input: object extends Input ? Input | void : Input;
  output: Output;
  meta: unknown;
}

type ProcedureOf<One extends KnownOperation> = One["annotations"]["readOnlyHint"] extends true
  ? TRPCQueryProcedure<Signature<z.input<One["input"]>, z.output<One["output"]>>>
  : TRPCMutationProcedure<Signature<z.input<One["input"]>, z.output<One["output"]>>>;

const procedures = Object.fromEntries(
  operations.map((operation) => [operation.name, toProcedure(operation)]),
) as unknown as {
  [One in KnownOperation as One["name"]]: ProcedureOf<One>;
};

export const appRouter = trpc.router({
  ...procedures,
  // Comes before there is anyone to be the caller of an operation.
  claim_instance: trpc.procedure
    .input((input) => input as z.input<typeof claimInput>)
    .mutation(({ ctx, input }) => claimByLink(ctx.core, input, ctx.origin.sourceAddress)),
});

export type AppRouter = typeof appRouter;
