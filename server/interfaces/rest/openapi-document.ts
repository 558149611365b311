import { operationSections } from "@/server/core/operations/all-operations";
import { errorKinds } from "@/server/platform/errors";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import { version } from "@/server/platform/version";
import { deviceRoutes, oauthFailure } from "../oauth/device-shapes";
import { restPrefix } from "../http/paths";
import { routes, type Route } from "./routes";

type Content = Record<string, { schema?: object }>;

const asJson = (schema: object): Content => ({ "application/json": { schema } });
const asFile = (mediaTypes: readonly string[]): Content =>
  Object.fromEntries(mediaTypes.map((type) => [type, { schema: { type: "string", format: "binary" } }]));

const failure = {
  type: "object",
  required: ["error"],
  properties: {
    error: {
      type: "object",
      required: ["code", "message", "fault", "retryable", "details"],
      properties: {
        code: { type: "string", enum: Object.keys(errorKinds) },
        message: { type: "string" },
        fault: { type: "string", enum: ["caller", "upstream", "gateway"] },
        retryable: { type: "boolean" },
        details: { type: "object" },
      },
    },
  },
};

export type OpenApiDocument = ReturnType<typeof openApiDocument>;
export type RouteDescription = ReturnType<typeof describeRoute> & { security?: [] };

const deviceSection = "Device sign-in";

export function openApiDocument(publicUrl: string) {
  const paths: Record<string, Record<string, RouteDescription>> = {};
  for (const route of routes) (paths[route.path] ??= {})[route.method.toLowerCase()] = describeRoute(route);
  for (const route of deviceRoutes) paths[route.path.slice(restPrefix.length)] = { post: describeDeviceRoute(route) };
  return {
    openapi: "3.1.0",
    info: { title: "Toolgate", version },
    servers: [{ url: publicUrl + restPrefix }],
    security: [{ bearer: [] }, { apiKey: [] }],
    tags: [...Object.keys(operationSections), deviceSection].map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        apiKey: { type: "apiKey", in: "header", name: "X-API-Key" },
      },
      responses: {
        Failure: { description: "A failure.", content: asJson(failure) },
        OAuthFailure: {
          description: "A failure, as OAuth words it.",
          content: asJson(jsonSchemaOf(oauthFailure, "output")),
        },
      },
    },
  };
}

function describeRoute({ operation, path, hasBody, inputSchema }: Route) {
  const { properties = {}, required = [] } = inputSchema;
  const isInPath = (name: string) => path.includes(`{${name}}`);
  const { takesFile, givesFile } = operation;
  const fields = Object.entries(properties).filter(([name]) => !(takesFile && name === "file"));
  const body = {
    ...inputSchema,
    properties: Object.fromEntries(fields.filter(([name]) => !isInPath(name))),
    required: required.filter((name) => !isInPath(name)),
  };
  return {
    operationId: operation.name,
    tags: Object.keys(operationSections).filter((name) => operationSections[name]?.includes(operation)),
    description: operation.description,
    "x-scope": operation.scope ?? undefined,
    "x-any-of-actions": operation.action ? [operation.action].flat() : undefined,
    "x-mcp-group": operation.group,
    parameters: fields
      .filter(([name]) => isInPath(name) || !hasBody)
      .map(([name, schema]) => ({
        name,
        in: isInPath(name) ? "path" : "query",
        required: required.includes(name),
        schema,
      })),
    requestBody: hasBody
      ? { required: body.required.length > 0, content: asJson(body) }
      : takesFile && { required: true, content: asFile(takesFile) },
    responses: {
      200: {
        description: "Success.",
        content: givesFile ? asFile(givesFile) : asJson(jsonSchemaOf(operation.output, "output")),
      },
      default: { $ref: "#/components/responses/Failure" },
    },
  };
}

/** These take no key, and have no operation behind them. */
function describeDeviceRoute({ name, description, request, answer }: (typeof deviceRoutes)[number]): RouteDescription {
  const schema = jsonSchemaOf(request, "input");
  return {
    operationId: name,
    tags: [deviceSection],
    description,
    security: [],
    ...{ "x-scope": undefined, "x-any-of-actions": undefined, "x-mcp-group": undefined },
    parameters: [],
    requestBody: { required: true, content: { ...asJson(schema), "application/x-www-form-urlencoded": { schema } } },
    responses: {
      200: { description: "Success.", content: asJson(jsonSchemaOf(answer, "output")) },
      default: { $ref: "#/components/responses/OAuthFailure" },
    },
  };
}
