import type { JsonObject } from "@/server/platform/json";
import type { ToolDefinition } from "../../provider";
import { objectOf, textOf, textsOf, Unimportable, type ApiDocument, type Warn } from "../api-document";
import type { OperationBinding, ParameterBinding } from "../binding";
import { layOutArguments } from "../schema/input-schema";
import type { OutputSchemas } from "../schema/output-schema";
import type { SchemaLibrary } from "../schema/schema-library";
import { PathTemplate } from "./path-template";
import { readBody } from "./read-body";
import { mergeParameters, readParameter, withoutCredentials, type Place } from "./read-parameters";
import { acceptOf, successSchemaOf } from "./read-responses";
import type { Servers } from "./servers";
import { upgradeInputs } from "./swagger2";

export interface OperationEntry {
  method: string;
  path: string;
  pathItem: JsonObject;
  operation: JsonObject;
}

export interface ImportContext {
  document: ApiDocument;
  schemas: SchemaLibrary;
  outputs: OutputSchemas;
  servers: Servers;
}

const readMethods = new Set(["GET", "HEAD", "OPTIONS"]);

/** Throws `Unimportable` with the reason. */
export function readOperation(
  entry: OperationEntry,
  context: ImportContext,
  warn: Warn,
): ToolDefinition<OperationBinding> {
  const { method, pathItem, operation } = entry;
  const { document, schemas, outputs, servers } = context;
  if (method === "TRACE") throw new Unimportable("a TRACE request would echo the service's credential");

  const inputs = inputsOf(entry, document);
  const template = new PathTemplate(entry.path);
  const declared = inputs.parameters.flatMap((parameter) => readParameter(parameter, schemas, warn) ?? []);
  const body = inputs.requestBody && readBody(inputs.requestBody, schemas, warn);
  const { inputSchema, parameters, isBodyFlat } = layOutArguments(template.fit(declared, warn), body, schemas.lookUp);
  const bound = (wanted: Place): ParameterBinding[] =>
    parameters.filter(({ place }) => place === wanted).map(({ place: _place, schema: _schema, ...binding }) => binding);
  const success = successSchemaOf(operation, document);

  return {
    sourceName: textOf(operation.operationId)?.trim() || nameFromPath(entry),
    description: describe(entry),
    effect: readMethods.has(method) ? "read" : "write",
    deprecated: operation.deprecated === true,
    inputSchema,
    declared: {
      tags: textsOf(operation.tags),
      version: textOf(objectOf(document.root.info).version),
      outputSchema: success && outputs.of(success),
    },
    binding: {
      method,
      server: servers.ownServer(operation.servers ?? pathItem.servers, warn),
      path: template.bind(bound("path")),
      fixedQuery: template.fixedQuery,
      query: bound("query"),
      headers: bound("header"),
      cookies: bound("cookie"),
      accept: acceptOf(operation, document),
      body: body && {
        format: body.format,
        // Some documents demand an empty body of every GET, and servers refuse one.
        required: body.required && !readMethods.has(method),
        besideArguments: isBodyFlat ? parameters.map(({ argument }) => argument) : undefined,
      },
    },
  };
}

function inputsOf({ pathItem, operation }: OperationEntry, document: ApiDocument) {
  const parameters = withoutCredentials(mergeParameters(document, pathItem, operation), document, operation);
  if (document.version === "2.0") return upgradeInputs(parameters, operation.consumes ?? document.root.consumes);
  const { requestBody } = operation;
  return { parameters, requestBody: requestBody ? document.resolve(requestBody, "its request body") : undefined };
}

/** `GET /pets/{petId}/photos` is `get_pets_by_petId_photos`. */
function nameFromPath({ method, path }: OperationEntry): string {
  const words = path.replaceAll("{", " by ").match(/[\p{L}\p{N}]+/gu) ?? ["root"];
  return [method.toLowerCase(), ...words].join("_");
}

function describe({ method, path, pathItem, operation }: OperationEntry): string {
  const source = operation.summary || operation.description ? operation : pathItem;
  const summary = textOf(source.summary)?.trim() ?? "";
  const details = textOf(source.description)?.trim() ?? "";
  const text = details.startsWith(summary) ? details : `${summary}\n\n${details}`.trim();
  return `${operation.deprecated === true ? "Deprecated. " : ""}${text || `${method} ${path}`}`;
}
