"use client";

import { parseAsString, useQueryStates } from "nuqs";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { SchemaOutline } from "@/components/tools/schema-outline";
import { SchemaShape } from "@/components/tools/schema-shape";
import type { Column } from "@/components/ui/data-table";
import { Disclosure } from "@/components/ui/disclosure";
import { NoMatches } from "@/components/ui/empty-state";
import { FilterSelect } from "@/components/ui/filter-select";
import { Page, Toolbar } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { SearchInput } from "@/components/ui/search-input";
import type { OpenApiDocument } from "@/server/interfaces/rest/openapi-document";
import type { JsonObject } from "@/server/platform/json";
import { routesOf, type ApiRoute } from "./api-routes";
import { RoutePeek } from "./route-peek";

const params = { q: parseAsString.withDefault(""), section: parseAsString.withDefault("") };

const columns = (t: Translate): Column<ApiRoute>[] => [
  { header: t("Operation"), cell: (route) => <code className="text-xs font-medium">{route.operationId}</code> },
  { header: t("Method"), width: "w-20", cell: (route) => <code className="text-xs">{route.method}</code> },
  { header: t("Path"), show: "medium", muted: true, cell: (route) => <code className="text-xs">{route.path}</code> },
  { header: t("Section"), show: "wide", width: "w-40", muted: true, cell: (route) => route.tags.join() },
];

export function ReferenceView({ document }: { document: OpenApiDocument }) {
  const t = useT();
  const [{ q, section }, setParams] = useQueryStates(params);
  const baseUrl = document.servers[0]?.url ?? "";
  const routes = routesOf(document);
  const words = q.toLowerCase().split(/\s+/);
  const shown = routes.filter(({ operationId, method, path, description, tags }) => {
    const text = `${operationId} ${method} ${path} ${description}`.toLowerCase();
    return (!section || tags.includes(section)) && words.every((word) => text.includes(word));
  });
  const sections = [
    { value: "", label: t("All sections") },
    ...document.tags.map(({ name }) => ({ value: name, label: name })),
  ];
  const failure = document.components.responses.Failure.content["application/json"]?.schema as JsonObject;

  return (
    <Page
      title={t("API reference")}
      description={t.rich(
        "Routes under <code>{baseUrl}</code>, as <link>openapi.json</link> describes them. Send a key as <code>X-API-Key</code> or as a bearer token.",
        {
          baseUrl,
          code: (text) => <code>{text}</code>,
          link: (text) => (
            <a href={`${new URL(baseUrl).pathname}/openapi.json`} className="rounded-xs text-accent-text underline">
              {text}
            </a>
          ),
        },
      )}
    >
      <Disclosure summary={t("What a failure looks like")}>
        <SchemaOutline shape={new SchemaShape(failure, (failure.properties as JsonObject).error)} />
      </Disclosure>
      <Toolbar>
        <SearchInput
          label={t("Search routes")}
          value={q}
          onChange={(text) => void setParams({ q: text }, { history: "replace" })}
        />
        <FilterSelect
          label={t("Section")}
          value={section}
          options={sections}
          onChange={(section) => void setParams({ section })}
        />
      </Toolbar>
      <PeekTable
        label={t("Routes")}
        rows={shown}
        rowId={(route) => route.operationId}
        columns={columns(t)}
        empty={<NoMatches onClear={() => void setParams(null)} />}
        peekLabel={t("Route")}
        peek={(id) => {
          const route = routes.find(({ operationId }) => operationId === id);
          return route && { title: id, content: <RoutePeek route={route} baseUrl={baseUrl} /> };
        }}
      />
    </Page>
  );
}
