import { z } from "zod";

/** A request's body, as it came. */
export class Upload {
  constructor(
    /** In lower case, without its parameters. Empty if the sender named none. */
    readonly mediaType: string,
    readonly bytes: Uint8Array,
  ) {}
}

/** An answer that is sent as a file. If `content` fails midway, the connection is cut, so that no part passes for the whole. */
export class Download {
  constructor(
    readonly fileName: string,
    readonly mediaType: string,
    readonly content: Uint8Array | AsyncIterable<Uint8Array | string>,
  ) {}
}

/** The input `file` of an operation that `takesFile`. */
export const uploadField = z
  .instanceof(Upload, { error: "must be sent as the request's body" })
  .describe("The request's body.");

/** The output of an operation that `givesFile`. */
export const downloadOutput = z.instanceof(Download);
