import type { z } from "zod";
import type { Core } from "../core";
import type { Caller } from "../identity/caller";
import type { Origin } from "./operation";

export interface PublicContext {
  core: Core;
  origin: Origin;
  /** Absent when nobody is signed in. */
  caller?: Caller;
}

/** A step in the dashboard that comes before there is a caller. It brings its own proof, such as a link's token. */
export interface PublicOperation<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output = object,
  ReadOnly extends boolean = boolean,
> {
  name: Name;
  input: Input;
  readOnly: ReadOnly;
  run(context: PublicContext, input: z.output<Input>): Promise<Output>;
}

export function definePublicOperation<
  Name extends string,
  Input extends z.ZodObject,
  Output extends object,
  ReadOnly extends boolean,
>(operation: PublicOperation<Name, Input, Output, ReadOnly>): PublicOperation<Name, Input, Output, ReadOnly> {
  return operation;
}
