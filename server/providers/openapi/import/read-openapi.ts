import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, stringifyJson } from "@/server/platform/json";
import { megabyte } from "@/server/platform/limits";
import type { ImportedTools } from "../../provider";
import { ApiDocument, listOf, objectOf, textOf, whyUnimportable, type Warn } from "../api-document";
import type { OperationBinding } from "../binding";
import { OutputSchemas } from "../schema/output-schema";
import { SchemaLibrary } from "../schema/schema-library";
import { parseDocument } from "./parse-document";
import { readOperation, type OperationEntry } from "./read-operation";
import { readSecurity } from "./read-security";
import { Servers, type Addresses } from "./servers";

export interface OpenApiSource extends Addresses {
  /** Or the bytes of its file. */
  text: string | Uint8Array;
}

export type ImportedApi = ImportedTools<OperationBinding> & { baseUrl: string };

export type OnRead = (done: number, total: number) => void;

// Each tool holds its own copy of the schemas that it uses, so a small document can give a vast catalog.
const maxCatalogMegabytes = 128;

/** A description's operations as tools. Pure, and too slow for the main thread: see `importOpenApi`. */
export function readOpenApi(source: OpenApiSource, onRead?: OnRead): ImportedApi {
  const document = new ApiDocument(parseDocument(source.text));
  const warnings = new Set<string>();
  const warn: Warn = (warning) => void warnings.add(warning);

  const entries = listOperations(document, warn);
  if (entries.length === 0 && warnings.size === 0) {
    throw new ToolgateError("INVALID_ARGUMENTS", "The document has no operations under `paths`, so it gives no tools.");
  }
  const ownServers = entries.map(({ operation, pathItem }) => listOf(operation.servers ?? pathItem.servers));
  const servers = new Servers(
    document,
    ownServers.every((list) => list.length > 0) ? ownServers[0] : undefined,
    source,
  );
  const outputs = new OutputSchemas(document, entries.length);
  const context = { document, servers, outputs, schemas: new SchemaLibrary(document, warn) };

  let catalogCharacters = 0;
  const tools = entries.flatMap((entry, index) => {
    if (index % 50 === 0) onRead?.(index, entries.length);
    const operationId = textOf(entry.operation.operationId);
    const label = `${entry.method} ${entry.path}${operationId ? ` (${operationId})` : ""}`;
    return orWarn(label, warn, () => {
      const problems: string[] = [];
      const tool = readOperation(entry, context, (problem) => problems.push(problem));
      for (const problem of problems) warn(`In ${label}, ${problem}.`);
      // Output schemas have a limit of their own.
      catalogCharacters += stringifyJson({ ...tool, declared: undefined }).length;
      if (catalogCharacters > maxCatalogMegabytes * megabyte) {
        const message = `The document's tools come to more than ${maxCatalogMegabytes} MB. Import a part of its paths.`;
        throw new ToolgateError("TOO_LARGE", message);
      }
      return [tool];
    });
  });
  const info = objectOf(document.root.info);
  const about = { title: textOf(info.title), description: textOf(info.summary) || textOf(info.description) };
  const security = readSecurity(
    document,
    entries.map(({ operation }) => operation),
  );
  return { ...about, baseUrl: servers.baseUrl.href, security, tools, warnings: [...warnings] };
}

const methods = /^(get|put|post|delete|options|head|patch|trace|query)$/i;
const pathItemFields = /^(summary|description|servers|parameters|x-.*)$/;

function listOperations(document: ApiDocument, warn: Warn): OperationEntry[] {
  const paths = Object.entries({ ...objectOf(document.root.paths), ...objectOf(document.root["x-ms-paths"]) });
  return paths.flatMap(([path, declared]) =>
    orWarn(path, warn, () => {
      if (path.startsWith("x-")) return [];
      const pathItem = document.resolve(declared, "it");
      return Object.entries(pathItem).flatMap(([key, operation]) => {
        if (pathItemFields.test(key)) return [];
        if (methods.test(key) && isJsonObject(operation))
          return [{ method: key.toUpperCase(), path, pathItem, operation }];
        warn(`\`${key}\` of ${path} was not imported: it is not an operation.`);
        return [];
      });
    }),
  );
}

function orWarn<T>(label: string, warn: Warn, read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    warn(`${label} was not imported: ${whyUnimportable(error)}.`);
    return [];
  }
}
