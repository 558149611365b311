"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { formatRate } from "@/components/catalog/signal-labels";
import { useT } from "@/components/i18n/use-t";
import { serviceHref } from "@/components/services/service-params";
import { JsonBlock } from "@/components/ui/code-block";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { stringifyJson } from "@/server/platform/json";

type Described = Outputs["describe_tool"];

/** What `describe_tool` tells an agent beyond the schema. */
export function ToolUsage({ name }: { name: string }) {
  // Read anew each time it is shown, since the Run tab may just have added a call.
  const query = useQuery(useTRPC().describe_tool.queryOptions({ tool_name: name }, { refetchOnMount: "always" }));
  return (
    <QueryView query={query}>
      {(tool) => (
        <>
          {tool.warnings?.map((warning) => (
            <Notice key={warning} tone="warning">
              {warning}
            </Notice>
          ))}
          <div className="grid items-start gap-x-8 gap-y-4 *:flex *:min-w-0 *:flex-col *:gap-4 lg:grid-cols-2">
            <div>
              <Reliability {...tool} />
              <CommonErrors {...tool} />
            </div>
            <div>
              <Defaults {...tool} />
              <Examples {...tool} />
            </div>
          </div>
        </>
      )}
    </QueryView>
  );
}

function Reliability({ reliability, usage }: Described) {
  const t = useT();
  const { calls_30d, success_rate_30d: rate, p50_seconds, p95_seconds, last_success_at, last_failure_at } = reliability;
  const { caller, upstream, gateway } = reliability.faults;
  return (
    <Section title={t("The last 30 days")}>
      {usage.calls === 0 ? (
        <p className="text-muted">{t("Nobody has called it.")}</p>
      ) : (
        <Facts>
          <Fact label={t("Calls")}>
            {t("{calls, number}, by {count, plural, one {# member} other {# members}}", {
              calls: usage.calls,
              count: reliability.distinct_callers_30d,
            })}
          </Fact>
          <Fact label={t("Success rate")}>
            {rate === null
              ? t("Too few calls to tell")
              : t("{rate} of {count, plural, one {# call} other {# calls}}", {
                  rate: formatRate(t, rate),
                  count: calls_30d,
                })}
            <span className="block text-muted">{t("Only the upstream's own failures count against it.")}</span>
          </Fact>
          <Fact label={t("Failures")}>
            {gateway > 0
              ? t("{upstream, number} by the upstream, {caller, number} by callers, {gateway, number} by Toolgate", {
                  upstream,
                  caller,
                  gateway,
                })
              : t("{upstream, number} by the upstream, {caller, number} by callers", { upstream, caller })}
          </Fact>
          <Fact label={t("Duration")}>
            {p50_seconds !== null &&
              p95_seconds !== null &&
              t("Half within {median}, 95% within {slow}", {
                median: t.duration(p50_seconds * 1000),
                slow: t.duration(p95_seconds * 1000),
              })}
          </Fact>
          <Fact label={t("Last success")}>{last_success_at && <RelativeTime at={last_success_at} />}</Fact>
          <Fact label={t("Last failure")}>{last_failure_at && <RelativeTime at={last_failure_at} />}</Fact>
        </Facts>
      )}
    </Section>
  );
}

function CommonErrors({ usage }: Described) {
  const t = useT();
  if (usage.common_errors.length === 0) return null;
  return (
    <Section title={t("Common errors")}>
      <ul aria-label={t("Common errors")} className="divide-y rounded-lg border">
        {usage.common_errors.map(({ code, fault, count, message }) => (
          <li key={`${code} ${fault}`} className="px-3 py-2 wrap-anywhere">
            <div className="flex flex-wrap items-baseline justify-between gap-x-4">
              <code className="text-xs">{code}</code>
              <span className="text-muted">
                {t(
                  "{fault, select, caller {Caller's} upstream {Upstream's} other {Toolgate's}} fault, {count, plural, one {# time} other {# times}}",
                  { fault, count },
                )}
              </span>
            </div>
            {message}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Defaults({ service, defaults, default_layers }: Described) {
  const t = useT();
  function sourceOf(name: string, json: string) {
    const layer = default_layers.findLast((one) => name in one.defaults && stringifyJson(one.defaults[name]) === json);
    const isOwn = layer?.scope === "self";
    if (layer?.tool_name) return isOwn ? t("Yours, for this tool") : t("The organization's, for this tool");
    return isOwn ? t("Yours, for {service}", { service }) : t("The organization's, for {service}", { service });
  }
  const entries = Object.entries(defaults).map(([name, value]) => [name, stringifyJson(value)] as const);
  return (
    <Section
      title={t("Saved defaults")}
      action={<TextLink href={serviceHref(service, "defaults")}>{t("Edit defaults")}</TextLink>}
    >
      {entries.length === 0 ? (
        <p className="text-muted">{t("None fills your calls.")}</p>
      ) : (
        <ul aria-label={t("Saved defaults")} className="divide-y rounded-lg border">
          {entries.map(([name, json]) => (
            <li key={name} className="flex flex-wrap justify-between gap-x-4 px-3 py-2 wrap-anywhere">
              <span className="font-mono">
                {name} <span className="text-muted">=</span> {json}
              </span>
              <span className="text-muted">{sourceOf(name, json)}</span>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function Examples({ examples }: Described) {
  const t = useT();
  return (
    <Section title={t("Your latest calls")}>
      {examples.length === 0 && (
        <p className="text-muted">{t("The log holds no arguments of a successful call of yours.")}</p>
      )}
      {examples.map(({ arguments: args, executed_at }, index) => (
        <div key={index} className="flex flex-col gap-1">
          <span className="text-muted">
            <RelativeTime at={executed_at} />
          </span>
          <JsonBlock value={args} label={t("example {number}", { number: index + 1 })} />
        </div>
      ))}
    </Section>
  );
}
