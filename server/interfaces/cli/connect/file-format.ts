import type { ServerEntry } from "@/server/core/clients/clients";

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);

/** Edits a configuration's text and leaves the rest of it as it is. The text has no byte-order mark. */
export interface FileFormat {
  /** Throws `BrokenFile`. */
  read(text: string): Table;
  /** For a name that the file doesn't have yet. */
  add(text: string, section: string, name: string, entry: ServerEntry): string;
  /** Sets a value whose parent exists. */
  set(text: string, path: string[], value: unknown): string;
}

/** Its message goes on from the file's name. It quotes nothing of the file, which may hold secrets. */
export class BrokenFile extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

export const lineEndOf = (text: string) => /\r\n?|\n/.exec(text)?.[0] ?? "\n";
