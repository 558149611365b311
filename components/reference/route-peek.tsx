import { SchemaOutline } from "@/components/tools/schema-outline";
import { CodeBlock } from "@/components/ui/code-block";
import { Fact, Facts } from "@/components/ui/facts";
import { curlCommand, shapesOf, type ApiRoute } from "./api-routes";

export function RoutePeek({ route, baseUrl }: { route: ApiRoute; baseUrl: string }) {
  const parts = Object.entries(shapesOf(route)).filter(([, shape]) => shape.properties.length > 0);
  return (
    <>
      <p>{route.description}</p>
      <Facts>
        <Fact label="Route">
          <code>
            {route.method} {route.path}
          </code>
        </Fact>
        <Fact label="Key's scope">{route.security ? "Needs no key" : (route["x-scope"] ?? "Any")}</Fact>
        <Fact label="Needs">{route["x-any-of-actions"]?.join(" or ")}</Fact>
        <Fact label="MCP group">{route["x-mcp-group"]}</Fact>
      </Facts>
      <CodeBlock label="Command" code={curlCommand(baseUrl, route)} />
      {parts.map(([title, shape]) => (
        <section key={title} className="flex flex-col gap-2">
          <h3 className="font-semibold">{title}</h3>
          <SchemaOutline shape={shape} />
        </section>
      ))}
    </>
  );
}
