import { useT } from "@/components/i18n/use-t";
import { SchemaOutline } from "@/components/tools/schema-outline";
import { CodeBlock } from "@/components/ui/code-block";
import { Fact, Facts } from "@/components/ui/facts";
import { curlCommand, shapesOf, type ApiRoute } from "./api-routes";

export function RoutePeek({ route, baseUrl }: { route: ApiRoute; baseUrl: string }) {
  const t = useT();
  const { Path, Query, Body, Answer } = shapesOf(route);
  const parts = [
    { title: t("Path"), shape: Path },
    { title: t("Query|of an address"), shape: Query },
    { title: t("Body|of a request"), shape: Body },
    { title: t("Answer|to a request"), shape: Answer },
  ].filter(({ shape }) => shape.properties.length > 0);
  return (
    <>
      <p>{route.description}</p>
      <Facts>
        <Fact label={t("Route")}>
          <code>
            {route.method} {route.path}
          </code>
        </Fact>
        <Fact label={t("Key's scope")}>{route.security ? t("Needs no key") : (route["x-scope"] ?? t("Any"))}</Fact>
        <Fact label={t("Needs|actions")}>{route["x-any-of-actions"]?.join(` ${t("or")} `)}</Fact>
        <Fact label={t("MCP group")}>{route["x-mcp-group"]}</Fact>
      </Facts>
      <CodeBlock label={t("Command")} code={curlCommand(baseUrl, route)} />
      {parts.map(({ title, shape }) => (
        <section key={title} className="flex flex-col gap-2">
          <h3 className="font-semibold">{title}</h3>
          <SchemaOutline shape={shape} />
        </section>
      ))}
    </>
  );
}
