"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { JsonBlock } from "@/components/ui/code-block";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { SchemaOutline } from "./schema-outline";
import { SchemaShape } from "./schema-shape";

/** What a tool's upstream says of its result. */
export function OutputSchema({ name }: { name: string }) {
  const input = { tool_name: name, include_output: true, include_denied: useViewer().may("services:Read") };
  const query = useQuery(useTRPC().get_tool_schema.queryOptions(input));
  return <QueryView query={query}>{(found) => <Declared {...found} />}</QueryView>;
}

function Declared({ output_schema, output_schema_truncated }: Outputs["get_tool_schema"]) {
  const t = useT();
  if (!output_schema) return null;
  const whole = new SchemaShape(output_schema);
  const shape = whole.items ?? whole;
  return (
    <section aria-label={t("Output schema")} className="flex flex-col gap-3">
      <h2 className="font-medium">
        {t("Output schema")} <span className="text-xs font-normal text-muted">{whole.describeType(t)}</span>
      </h2>
      {output_schema_truncated && (
        <Notice tone="info">{t("Parts of it are left out. Each `$comment` in the JSON says which, and why.")}</Notice>
      )}
      {shape.properties.length + shape.alternatives.length > 0 && <SchemaOutline shape={shape} />}
      <Disclosure summary={t("As JSON")}>
        <JsonBlock value={output_schema} label={t("output schema")} />
      </Disclosure>
    </section>
  );
}
