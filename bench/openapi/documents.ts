import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { ScriptError } from "@/scripts/lib/script-error";
import { messageOf } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import { listOf, objectOf } from "@/server/providers/openapi/api-document";
import { parseDocument } from "@/server/providers/openapi/import/parse-document";

const info = { title: "Benchmark", version: "1" };
const text = { type: "string" };

export const echoDocument = JSON.stringify({
  openapi: "3.0.3",
  info,
  paths: {
    "/echo": {
      get: { operationId: "echo", parameters: [{ name: "message", in: "query", required: true, schema: text }] },
    },
  },
});

/** Reads and writes in turn, each pair with a schema of its own and one that all share. */
export function generateDocument(operations: number): string {
  const prose = (subject: string) => `What there is to know about ${subject}, and where it is used. `.repeat(3);
  const fieldsOf = (owner: string) =>
    Object.fromEntries(
      Array.from({ length: 12 }, (_, n) => [`field${n}`, { ...text, description: prose(`field ${n} of ${owner}`) }]),
    );
  const paths: Record<string, object> = {};
  const schemas: Record<string, object> = { Address: { type: "object", properties: fieldsOf("an address") } };
  for (let n = 0; n * 2 < operations; n++) {
    const name = `Thing${n}`;
    const address = { $ref: "#/components/schemas/Address" };
    schemas[name] = { type: "object", required: ["field0"], properties: { ...fieldsOf(name), address } };
    const content = { "application/json": { schema: { $ref: `#/components/schemas/${name}` } } };
    const common = { description: prose(name), responses: { 200: { description: "It.", content } } };
    paths[`/things${n}/{id}`] = {
      parameters: [{ name: "id", in: "path", required: true, schema: text }],
      get: { ...common, operationId: `get${name}` },
      put: n * 2 + 1 < operations ? { ...common, operationId: `update${name}`, requestBody: { content } } : undefined,
    };
  }
  return JSON.stringify({ openapi: "3.0.3", info, paths, components: { schemas } }, null, 2);
}

export function readDocument(file: string): string {
  try {
    const bytes = readFileSync(file);
    return (file.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  } catch (error) {
    throw new ScriptError(`Can't read ${file}: ${messageOf(error)}`);
  }
}

/** The worst that a refresh can find: every operation has another description and one more parameter. */
export function reviseDocument(original: string): string {
  const document = parseDocument(original);
  for (const pathItem of Object.values(objectOf(objectOf(document).paths))) {
    for (const method of ["get", "put", "post", "patch", "delete", "head", "options"]) {
      const operation = objectOf(objectOf(pathItem)[method]);
      operation.summary = "Revised.";
      operation.parameters = [...listOf(operation.parameters), { name: "revised", in: "query", schema: text }];
    }
  }
  return stringifyJson(document);
}
