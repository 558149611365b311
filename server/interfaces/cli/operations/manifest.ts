import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ObjectSchema } from "@/server/platform/json-schemas";

/** What the command knows of an operation, so that it loads neither the server nor zod. */
export interface ManifestEntry {
  name: string;
  section: string;
  description: string;
  method: string;
  /** With `{name}` for each parameter. */
  path: string;
  input: ObjectSchema;
  scope?: string;
  takesFile?: readonly string[];
  givesFile?: readonly string[];
}

/** In `dist/`, where the build writes it: a JSON list with one entry on each line, its name first. */
export const manifestFile = join(import.meta.dirname, "commands.json");

let manifest: Buffer | undefined;
const manifestBytes = () => (manifest ??= readFileSync(manifestFile));

export const readManifest = () => JSON.parse(manifestBytes().toString()) as ManifestEntry[];

/** Parses only its line. */
export function findOperation(name: string): ManifestEntry | undefined {
  const bytes = manifestBytes();
  const start = bytes.indexOf(`\n{"name":${JSON.stringify(name)},`);
  if (start === -1) return undefined;
  return JSON.parse(bytes.toString("utf8", start, bytes.indexOf("\n", start + 1)).replace(/,$/, "")) as ManifestEntry;
}

export function requireOperation(name: string): ManifestEntry {
  const operation = findOperation(name);
  if (!operation) throw new Error(`No operation with a route is named ${name}.`);
  return operation;
}
