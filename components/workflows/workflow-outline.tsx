"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { connectionLabel } from "@/components/connections/connection-labels";
import { useT } from "@/components/i18n/use-t";
import { toolHref } from "@/components/tools/tool-params";
import { TextLink } from "@/components/ui/text-link";
import { VisibleText } from "@/components/ui/visible-text";
import { stringifyJson, type JsonObject } from "@/server/platform/json";
import { splitAtReferences } from "./builder/rewire";
import { StepNumber } from "./workflow-labels";
import type { Workflow } from "./workflow-params";

function ToolLink({ name }: { name: string }) {
  return (
    <TextLink href={toolHref(name)} className="font-mono text-xs font-medium wrap-anywhere">
      {name}
    </TextLink>
  );
}

function StepConnection({ id }: { id: string }) {
  const t = useT();
  const { data } = useQuery(useTRPC().list_connections.queryOptions({ limit: 500 }));
  const found = data?.connections.find(({ connection_id }) => connection_id === id);
  return (
    <p className="text-xs wrap-anywhere text-muted">
      {t.rich("With the connection {name}", { name: <VisibleText text={found ? connectionLabel(found) : id} /> })}
    </p>
  );
}

/** Whole, and with hidden characters marked, since people consent to what they read here. */
export function ValueList({ values }: { values: JsonObject }) {
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-4 gap-y-1 font-mono text-xs leading-5 wrap-anywhere empty:hidden">
      {Object.entries(values).map(([name, value]) => (
        <div key={name} className="contents">
          <dt className="text-muted">
            <VisibleText text={name} />
          </dt>
          <dd className="whitespace-pre-wrap">
            {splitAtReferences(typeof value === "string" && value ? value : stringifyJson(value)).map((text, index) => (
              <span key={index} className={index % 2 === 1 ? "rounded-xs bg-accent-soft text-accent-text" : undefined}>
                <VisibleText text={text} />
              </span>
            ))}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** What a run does, to read. */
export function WorkflowOutline({ workflow: { steps, instructions, allowed_tools = [] } }: { workflow: Workflow }) {
  const t = useT();
  if (instructions !== undefined) {
    return (
      <div className="divide-y rounded-lg border">
        <p className="p-4 wrap-anywhere whitespace-pre-wrap">
          <VisibleText text={instructions} />
        </p>
        <p className="flex flex-wrap items-baseline gap-x-3 gap-y-1.5 px-4 py-3">
          <span className="text-muted">{t("The model may use")}</span>
          {allowed_tools.map((name) => (
            <ToolLink key={name} name={name} />
          ))}
        </p>
      </div>
    );
  }
  return (
    <ol aria-label={t("Steps")} className="divide-y rounded-lg border">
      {steps.map((step, index) => (
        <li key={index} className="flex gap-2.5 p-3">
          <StepNumber number={index + 1} />
          <div className="flex min-w-0 flex-1 flex-col gap-1.5">
            <p className="flex min-h-5 flex-wrap items-center gap-x-3">
              <ToolLink name={step.tool_name} />
              <span className="min-w-0 wrap-anywhere text-muted">{step.description}</span>
            </p>
            <ValueList values={step.arguments} />
            {step.connection_id && <StepConnection id={step.connection_id} />}
          </div>
        </li>
      ))}
    </ol>
  );
}
