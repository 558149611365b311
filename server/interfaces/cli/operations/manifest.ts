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
  isRead: boolean;
  takesFile?: readonly string[];
  givesFile?: readonly string[];
}

/** In `dist/`, where the build writes it. */
export const manifestFile = join(import.meta.dirname, "commands.json");

let manifest: ManifestEntry[] | undefined;

export const readManifest = () => (manifest ??= JSON.parse(readFileSync(manifestFile, "utf8")) as ManifestEntry[]);

export const findOperation = (name: string) => readManifest().find((entry) => entry.name === name);

export function requireOperation(name: string): ManifestEntry {
  const operation = findOperation(name);
  if (!operation) throw new Error(`No operation with a route is named ${name}.`);
  return operation;
}
