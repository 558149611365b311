"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { ToolChange } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { EffectBadge } from "@/components/services/service-labels";
import { toolHref } from "@/components/tools/tool-params";
import { Badge } from "@/components/ui/badge";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { hasInvisibleCharacters, VisibleText } from "@/components/ui/visible-text";
import { DefinitionDiff } from "./definition-diff";
import { definitionTexts } from "./definition-texts";

const kinds = {
  added: { label: msg("Added|change"), tone: "success" },
  changed: { label: msg("Changed|change"), tone: "accent" },
  removed: { label: msg("Removed|change"), tone: "danger" },
} as const;

interface ChangeCardProps {
  change: ToolChange;
  /** The missing tools that this one may continue, and the one that the admin chose. */
  rename: { choices: string[]; chosen: string | undefined; onChange: (tool: string) => void };
  actions: ReactNode;
}

export function ChangeCard({ change, rename, actions }: ChangeCardProps) {
  const t = useT();
  const { kind, tool_name, source_name, before, after, lost_fields, likely_renames } = change;
  const former = useQuery(useTRPC().get_tool.queryOptions(rename.chosen ? { tool_name: rename.chosen } : skipToken));
  const hidesText =
    after !== null && [source_name, ...Object.values(definitionTexts(after))].some(hasInvisibleCharacters);
  return (
    <article aria-label={tool_name ?? source_name} className="rounded-lg border">
      <div className="flex flex-wrap items-center gap-2 border-b px-4 py-2.5">
        <Badge tone={kinds[kind].tone}>{t(kinds[kind].label)}</Badge>
        <h2 className="min-w-0 font-mono text-xs font-medium wrap-anywhere">
          {tool_name ? <TextLink href={toolHref(tool_name)}>{tool_name}</TextLink> : <VisibleText text={source_name} />}
        </h2>
        {after && <EffectBadge effect={after.effect} />}
        <span className="flex-1 text-xs text-muted">
          <RelativeTime at={change.found_at} />
        </span>
        {actions}
      </div>
      <div className="flex flex-col gap-2.5 p-4">
        {hidesText && (
          <Notice tone="warning" title={t("It holds invisible characters")}>
            {t("An agent reads them, and a person doesn't see them. They are marked below.")}
          </Notice>
        )}
        {lost_fields.length > 0 && (
          <Notice tone="warning" title={t("It drops a field that a policy guards")}>
            {t(
              "Once you accept it, those whom a policy on `{fields}` binds can't call this tool until the policy is replaced.",
              { fields: lost_fields.join("`, `") },
            )}
          </Notice>
        )}
        {kind === "removed" && (
          <p className="text-muted">
            {t(
              "Agents already can't call it. Accepting deletes it, unless it has a rule, a policy or a setting. Then it is kept as missing, among the dismissed changes.",
            )}
          </p>
        )}
        {kind === "added" && rename.choices.length > 0 && (
          <Field
            label={t("This is a rename of")}
            hint={[
              t("A renamed tool keeps its name, rules and settings."),
              likely_renames && t("This one resembles `{name}`.", { name: likely_renames }),
            ]
              .filter(Boolean)
              .join(" ")}
          >
            <Select
              value={rename.chosen ?? ""}
              onChange={(event) => rename.onChange(event.target.value)}
              className="max-w-sm"
            >
              <option value="">{t("Nothing: it is a new tool")}</option>
              {rename.choices.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
        )}
        {rename.chosen ? (
          <QueryView query={former}>
            {({ upstream, inputSchema, output_schema, tags, version }) => (
              <DefinitionDiff before={{ ...upstream, inputSchema, output_schema, tags, version }} after={after} />
            )}
          </QueryView>
        ) : (
          <DefinitionDiff before={before} after={after} />
        )}
      </div>
    </article>
  );
}
