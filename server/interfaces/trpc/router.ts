import { initTRPC, type TRPCError, type TRPCMutationProcedure, type TRPCQueryProcedure } from "@trpc/server";
import type { z } from "zod";
import {
  operations,
  publicOperations,
  type KnownOperation,
  type KnownPublicOperation,
} from "@/server/core/operations/all-operations";
import type { Operation } from "@/server/core/operations/operation";
import type { PublicContext, PublicOperation } from "@/server/core/operations/public-operation";
import { runOperation } from "@/server/core/operations/run-operation";
import { errorKinds, ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { jsonTextTransformer, parseJson, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { parseInput } from "@/server/platform/parse-input";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { signedOut } from "../dashboard/session-cookie";

/** `spec` is a large document that was taken out of the input. */
export type TrpcContext = PublicContext & { spec?: Uint8Array };

const trpc = initTRPC.context<TrpcContext>().create({
  transformer: { ...jsonTextTransformer, deserialize: readInput },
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

/** As over REST, a tool's arguments lie one level down. */
function readInput(text: unknown): Json | undefined {
  if (text === undefined) return undefined;
  if (typeof text !== "string") throw invalidArgument("", "must be JSON in a string");
  return parseJson(text, limits.jsonDepth + 1, limits.exactNumbersInRequest);
}

function causeOf(error: TRPCError): ToolgateError {
  if (error.code === "INTERNAL_SERVER_ERROR" || error.cause instanceof ToolgateError)
    return toToolgateError(error.cause);
  return new ToolgateError(error.code === "NOT_FOUND" ? "NOT_FOUND" : "INVALID_ARGUMENTS", error.message);
}

// Input is checked by the operation, as on every other interface.
const anyInput = trpc.procedure.input((input) => input ?? {});

function toProcedure(operation: Operation) {
  const resolve = async ({ ctx: { core, caller, origin, spec }, input }: { ctx: TrpcContext; input: unknown }) => {
    if (!caller) throw signedOut();
    const { body, error } = await runOperation(
      core,
      caller,
      origin,
      operation,
      spec ? { ...(input as object), spec } : input,
    );
    if (!error) return body;
    // Only the error reaches the page, which links a failed call to its record.
    const { execution_id } = body as { execution_id?: string };
    throw ToolgateError.fromBody(execution_id ? { ...error, details: { ...error.details, execution_id } } : error);
  };
  return operation.annotations.readOnlyHint ? anyInput.query(resolve) : anyInput.mutation(resolve);
}

function toPublicProcedure(operation: PublicOperation) {
  const resolve = ({ ctx, input }: { ctx: PublicContext; input: unknown }) =>
    operation.run(ctx, parseInput(operation.input, input));
  return operation.readOnly ? anyInput.query(resolve) : anyInput.mutation(resolve);
}

interface Signature<Input, Output> {
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- tRPC's way to make the argument optional
  input: object extends Input ? Input | void : Input;
  output: Output;
  meta: unknown;
}

type ProcedureOf<One extends KnownOperation | KnownPublicOperation, ReadOnly> = ReadOnly extends true
  ? TRPCQueryProcedure<Signature<z.input<One["input"]>, Awaited<ReturnType<One["run"]>>>>
  : TRPCMutationProcedure<Signature<z.input<One["input"]>, Awaited<ReturnType<One["run"]>>>>;

type Procedures = { [One in KnownOperation as One["name"]]: ProcedureOf<One, One["annotations"]["readOnlyHint"]> } & {
  [One in KnownPublicOperation as One["name"]]: ProcedureOf<One, One["readOnly"]>;
};

export const appRouter = trpc.router(
  Object.fromEntries([
    ...operations
      .filter(({ takesFile, givesFile }) => !takesFile && !givesFile)
      .map((operation) => [operation.name, toProcedure(operation)]),
    ...publicOperations.map((operation) => [operation.name, toPublicProcedure(operation)]),
  ]) as Procedures,
);

export type AppRouter = typeof appRouter;
