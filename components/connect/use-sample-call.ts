import { skipToken, useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useServiceChoices } from "@/components/services/use-service-choices";
import { useViewer } from "@/components/shell/viewer";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";

export interface SampleCall {
  toolName: string;
  args: JsonObject;
}

/** A call that is safe to paste: a read from a service that the member may use, with the fewest arguments to make up. */
export function useSampleCall(userId: string): SampleCall | undefined {
  const trpc = useTRPC();
  const enabled = useViewer().may("tool-permissions:ManageOthers");
  const services = useQuery(trpc.list_user_access.queryOptions({ target_user_id: userId }, { enabled }));
  const builtIn = useServiceChoices().flatMap(({ kind, name }) => (kind === "builtin" ? name : []));
  const usable = services.data?.access.flatMap((row) => (row.allowed && row.allowed_tool_count ? row.name : [])) ?? [];
  // Most built-in services need an account first.
  const service = usable.find((name) => !builtIn.includes(name)) ?? usable.find((name) => name === "hacker_news");
  const found = useQuery(
    trpc.search_tools.queryOptions(
      service ? { service, query: `${service} list`, limit: 5, schema_limit: 5 } : skipToken,
    ),
  );
  const calls = (found.data?.tools ?? []).flatMap(({ name, effect, inputSchema }) =>
    effect === "read" && inputSchema ? { toolName: name, args: sampleArguments(inputSchema) } : [],
  );
  return calls.toSorted((one, other) => Object.keys(one.args).length - Object.keys(other.args).length)[0];
}

function sampleArguments({ required, properties }: JsonObject): JsonObject {
  if (!Array.isArray(required) || !isJsonObject(properties)) return {};
  return Object.fromEntries(
    required.filter((name) => typeof name === "string").map((name) => [name, sampleValue(properties[name])]),
  );
}

function sampleValue(schema: Json | undefined): Json {
  if (!isJsonObject(schema)) return "example";
  const given = schema.default ?? [schema.examples, schema.enum].find((list) => Array.isArray(list))?.[0];
  if (given !== undefined) return given;
  switch (schema.type) {
    case "number":
    case "integer":
      return schema.minimum ?? 1;
    case "boolean":
      return true;
    case "array":
      return [sampleValue(schema.items)];
    case "object":
      return sampleArguments(schema);
    default:
      return "example";
  }
}
