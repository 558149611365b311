"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { ToolRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { toolAccessHref } from "@/components/tool-access/tool-access-params";
import { JsonBlock } from "@/components/ui/code-block";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { PeekSection } from "@/components/ui/peek-panel";
import { TextLink } from "@/components/ui/text-link";
import { VisibleText } from "@/components/ui/visible-text";
import { PriceBadge } from "@/components/spending/tool-price";
import { EffectBadge } from "./service-labels";
import { catalogScope } from "./service-params";

export function ToolPeek({ name, tool }: { name: string; tool: ToolRow | undefined }) {
  const t = useT();
  const trpc = useTRPC();
  const { me, may } = useViewer();
  const schema = useQuery(trpc.get_tool_schema.queryOptions({ tool_name: name, ...catalogScope(me) }));
  return (
    <>
      <Facts>
        <Fact label={t("Name")}>
          <CopyableId id={name} label={t("tool name")} />
        </Fact>
        <Fact label={t("Upstream name")}>{tool && <code className="text-xs">{tool.source_name}</code>}</Fact>
        <Fact label={t("Effect")}>{tool && <EffectBadge effect={tool.effect} />}</Fact>
        <Fact label={t("Price")}>{(tool?.is_paid ?? tool?.x402_enabled) && <PriceBadge tool={tool} />}</Fact>
        <Fact label={t("Calls")}>
          <TextLink href={`/logs?tool=${encodeURIComponent(name)}`}>{t("View in the log")}</TextLink>
        </Fact>
        <Fact label={t("Access")}>
          {may("tool-permissions:Read") && <TextLink href={toolAccessHref(name)}>{t("Who can run this")}</TextLink>}
        </Fact>
      </Facts>
      {tool?.description && (
        <PeekSection title={t("Description")}>
          {/* Whole and not rendered as Markdown, so that it shows exactly what an agent reads. */}
          <p className="wrap-anywhere whitespace-pre-line">
            <VisibleText text={tool.description} />
          </p>
        </PeekSection>
      )}
      <PeekSection title={t("Input schema")}>
        <QueryView query={schema}>
          {({ inputSchema }) => <JsonBlock value={inputSchema} label={t("input schema")} />}
        </QueryView>
      </PeekSection>
    </>
  );
}
