"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Service, ToolDetails, ToolRow } from "@/components/api/types";
import { FeedbackFacts } from "@/components/feedback/feedback-facts";
import { ToolFeedback } from "@/components/feedback/tool-feedback";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { logsHref } from "@/components/logs/log-params";
import { RedactionSettings } from "@/components/redaction/redaction-settings";
import { EffectBadge, ToolStanding } from "@/components/services/service-labels";
import { serviceHref } from "@/components/services/service-params";
import { useViewer } from "@/components/shell/viewer";
import { PriceBadge, PriceButton } from "@/components/spending/tool-price";
import { toolAccessHref } from "@/components/tool-access/tool-access-params";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { JsonBlock } from "@/components/ui/code-block";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { OutputSchema } from "./output-schema";
import { PromoteButton } from "./promote-button";
import { SchemaOutline } from "./schema-outline";
import { SchemaShape } from "./schema-shape";
import { ToolAvailability } from "./tool-availability";
import { isCallable, toolParams } from "./tool-params";
import { ToolRunner } from "./tool-runner";
import { ToolSettingsForm } from "./tool-settings-form";
import { ToolSummary } from "./tool-summary";
import { ToolUsage } from "./tool-usage";

function whyWithheld(tool: ToolDetails, service: Service | undefined): ToolRow["withheld"] {
  if (tool.missing) return "missing";
  if (!tool.enabled || service?.enabled === false) return "disabled";
  return tool.readiness !== "unavailable" || !service ? undefined : "sunset";
}

const withheldNotices = {
  missing: msg(
    "Its upstream no longer lists it, so it can't be called. Its rules and settings are kept in case it returns.",
  ),
  disabled: msg("This tool or its service is disabled, so every call to it is refused."),
  sunset: msg("It has passed its sunset date, so every call to it is refused."),
};

export function ToolView({ name }: { name: string }) {
  const t = useT();
  const trpc = useTRPC();
  const { may } = useViewer();
  const [{ tab }, setParams] = useQueryStates(toolParams);
  const seesSettings = may("services:Read");
  const asAdmin = useQuery(trpc.get_tool.queryOptions({ tool_name: name }, { enabled: seesSettings }));
  const details = asAdmin.data;
  // With the viewer's own policies written into the schema.
  const asCaller = useQuery(
    trpc.describe_tool.queryOptions({ tool_name: name }, { enabled: !details || isCallable(details) }),
  );
  const service = useQuery(trpc.get_service.queryOptions(details ? { service: details.service } : skipToken)).data;
  const tool = details ? { ...details.settings, ...details, deprecated: details.deprecated } : asCaller.data;
  const withheld = details && whyWithheld(details, service);
  const mayPromote = may("services:Manage") && service?.kind === "http" && !details?.promoted;
  const priced = {
    name,
    price_per_call_cents: tool?.price_per_call_cents,
    x402_max_price_usdc_atomic: asCaller.data?.x402_max_price_usdc_atomic,
  };

  const withheldNotice = withheld && <Notice tone="info">{t(withheldNotices[withheld])}</Notice>;
  const runner = withheldNotice ?? (
    <QueryView query={asCaller}>
      {({ inputSchema }) => (
        <ToolRunner
          key={name}
          name={name}
          schema={inputSchema}
          nextStep={(args) => mayPromote && <PromoteButton service={service.name} args={args} />}
        />
      )}
    </QueryView>
  );
  const schema = tool && (
    <>
      <SchemaOutline shape={new SchemaShape(tool.inputSchema)} />
      <Disclosure summary={t("JSON Schema")}>
        <JsonBlock value={tool.inputSchema} label={t("input schema")} />
      </Disclosure>
      <OutputSchema name={name} />
    </>
  );
  const mayUse = !withheld && asCaller.isSuccess;
  const feedback =
    mayUse || may("reports:Manage") ? (
      <ToolFeedback key={name} name={name} mayUse={mayUse} />
    ) : (
      (withheldNotice ?? <QueryView query={asCaller}>{() => null}</QueryView>)
    );
  const settings = details && (
    <>
      <ToolSettingsForm key={name} tool={details} />
      <RedactionSettings key={`${name} redaction`} tool={details} />
      {may("services:Manage") && <ToolAvailability tool={details} />}
    </>
  );

  return (
    <Page
      title={name}
      parent={tool && { href: serviceHref(tool.service), label: tool.service }}
      badges={
        tool && (
          <>
            <EffectBadge effect={tool.effect} />
            <ToolStanding withheld={withheld} deprecated={tool.deprecated} />
            <PriceBadge tool={priced} />
            {asCaller.data?.reliability.flagged && <Badge tone="danger">{t("Failing often")}</Badge>}
          </>
        )
      }
      actions={
        <>
          {tool && <PriceButton tool={priced} />}
          {may("tool-permissions:Read") && (
            <ButtonLink href={toolAccessHref(name)} prefetch={false}>
              {t("Who can run this")}
            </ButtonLink>
          )}
          {may("analytics:Logs") && (
            <ButtonLink href={logsHref({ tool: name })} prefetch={false}>
              {t("View calls")}
            </ButtonLink>
          )}
        </>
      }
    >
      <UnreadableParams params={toolParams} />
      {tool && (
        <ToolSummary tool={tool}>
          <FeedbackFacts name={name} mayUse={mayUse} />
        </ToolSummary>
      )}
      <Tabs
        label={t("Tool")}
        value={tab === "settings" && !settings ? "run" : tab}
        onChange={(next) => void setParams({ tab: next })}
        tabs={[
          { value: "run", label: t("Run"), content: runner, keepsState: true },
          { value: "schema", label: t("Schema"), content: schema },
          { value: "usage", label: t("Usage|of a tool"), content: withheldNotice ?? <ToolUsage name={name} /> },
          { value: "feedback", label: t("Feedback"), content: feedback },
          ...(settings ? [{ value: "settings" as const, label: t("Settings"), content: settings }] : []),
        ]}
      />
    </Page>
  );
}
