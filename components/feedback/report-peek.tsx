"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { describeErrorCode, OutcomeBadge } from "@/components/logs/outcome";
import { toolHref } from "@/components/tools/tool-params";
import { Button, ButtonLink } from "@/components/ui/button";
import { Fact, Facts } from "@/components/ui/facts";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { GrowingInput } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { PeekSection } from "@/components/ui/peek-panel";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { adviceOn, faults, labelOfReason, MemberText, ReportStatus, type Closing, type Report } from "./report-words";

type Entry = Outputs["get_report"]["entries"][number];

const entriesInPage = 20;

function useReport(id: string, page = 1) {
  const input = { report_id: id, limit: entriesInPage, offset: (page - 1) * entriesInPage };
  return useQuery(useTRPC().get_report.queryOptions(input, { placeholderData: keepPreviousData }));
}

export function ReportTitle({ id, row }: { id: string; row?: Report }) {
  const t = useT();
  const report = useReport(id).data ?? row;
  return report ? <code>{report.tool_name}</code> : t("Report|noun");
}

export function ReportPeek({ id }: { id: string }) {
  const t = useT();
  const [page, setPage] = useState(1);
  return (
    <QueryView query={useReport(id, page)}>
      {({ entries, total, ...report }) => (
        <>
          <Actions report={report} />
          {faults[report.reason] && <Notice tone="info">{adviceOn(t, report.reason)}</Notice>}
          <Facts>
            <Fact label={t("Status")}>
              <ReportStatus report={report} />
            </Fact>
            <Fact label={t("Reason")}>{labelOfReason(t, report.reason)}</Fact>
            <Fact label={t("Reported")}>
              {report.source === "gateway"
                ? t("{count, plural, one {# time} other {# times}}, by Toolgate", { count: report.count })
                : t(
                    "{count, plural, one {# time} other {# times}}, by {members, plural, one {# member} other {# members}}",
                    { count: report.count, members: report.member_count },
                  )}
            </Fact>
            <Fact label={t("First|reported")}>
              <RelativeTime at={report.first_reported_at} />
            </Fact>
            <Fact label={report.status === "open" ? t("Last closed") : t("Closed|time")}>
              {report.closed_at &&
                t.rich("{time}, by {name}", { time: <RelativeTime at={report.closed_at} />, name: report.closed_by })}
            </Fact>
            <Fact label={t("Note")}>{report.note && <MemberText text={report.note} />}</Fact>
          </Facts>
          <PeekSection title={t("Latest filings")}>
            {entries.some(({ logs, log_ids }) => !logs && log_ids.length > 0) && (
              <p className="text-muted">{t("Their calls are left out, since you can't search everyone's log.")}</p>
            )}
            <div className="rounded-lg border">
              <ul aria-label={t("Filings")} className="divide-y">
                {entries.map((entry, index) => (
                  <Filing key={index} entry={entry} />
                ))}
              </ul>
              <Pager page={page} pageSize={entriesInPage} total={total} onChange={setPage} />
            </div>
          </PeekSection>
        </>
      )}
    </QueryView>
  );
}

function Filing({ entry: { user_name, description, reported_at, log_ids, logs } }: { entry: Entry }) {
  const t = useT();
  const prunedCount = logs ? log_ids.length - logs.length : 0;
  return (
    <li className="flex flex-col gap-2 p-3">
      <div className="flex flex-wrap justify-between gap-x-4">
        <span className="font-medium wrap-anywhere">{user_name ?? "Toolgate"}</span>
        <span className="text-muted">
          <RelativeTime at={reported_at} />
        </span>
      </div>
      <MemberText text={description} />
      {logs?.map((log) => (
        <div key={log.log_id} className="flex flex-wrap items-center gap-x-2 text-xs">
          <OutcomeBadge log={log} />
          <span className="min-w-0 flex-1 truncate text-muted">
            {[
              log.user_name !== user_name && log.user_name,
              log.error_code && describeErrorCode(t, log.error_code),
              log.duration_ms !== null && t.duration(log.duration_ms),
            ]
              .filter(Boolean)
              .join(" · ")}
          </span>
          <TextLink href={`/logs?peek=${log.log_id}`}>{t("View in the log")}</TextLink>
        </div>
      ))}
      {prunedCount > 0 && (
        <p className="text-xs text-muted">
          {t("The log no longer holds {count, plural, one {# call} other {# calls}} of these.", { count: prunedCount })}
        </p>
      )}
    </li>
  );
}

const closings = {
  resolved: {
    verb: msg("Resolve|report"),
    title: msg("Resolve this report?"),
    effect: msg("It opens again the next time that it is reported."),
  },
  dismissed: {
    verb: msg("Dismiss|set aside"),
    title: msg("Dismiss this report?"),
    effect: msg("It goes on counting, and opens again only if a new member reports it."),
  },
};

function Actions({ report }: { report: Report }) {
  const t = useT();
  const [closing, setClosing] = useState<Closing>();
  const reopen = useMutation(useTRPC().update_report.mutationOptions({ onError: toastFailure }));
  return (
    <Toolbar>
      {report.status === "open" ? (
        <>
          <Button variant="primary" onClick={() => setClosing("resolved")}>
            {t(closings.resolved.verb)}
          </Button>
          <Button onClick={() => setClosing("dismissed")}>{t(closings.dismissed.verb)}</Button>
        </>
      ) : (
        <Button
          pending={reopen.isPending}
          onClick={() => reopen.mutate({ report_id: report.report_id, status: "open" })}
        >
          {t("Reopen|unresolved")}
        </Button>
      )}
      {report.service && (
        <ButtonLink href={`${toolHref(report.tool_name)}?tab=feedback`} prefetch={false} variant="ghost">
          {t("Open the tool")}
        </ButtonLink>
      )}
      {closing && <CloseDialog report={report} status={closing} onClose={() => setClosing(undefined)} />}
    </Toolbar>
  );
}

function CloseDialog({ report, status, onClose }: { report: Report; status: Closing; onClose: () => void }) {
  const t = useT();
  const close = useMutation(
    useTRPC().update_report.mutationOptions({
      onSuccess({ warning }) {
        if (warning) toast(warning);
        onClose();
      },
    }),
  );
  const errors = formErrorsOf(close.error, ["note"]);
  const { verb, title, effect } = closings[status];
  return (
    <FormDialog
      title={t(title)}
      description={t(effect)}
      submitLabel={t(verb)}
      pending={close.isPending}
      error={errors.general}
      onSubmit={(values) => close.mutate({ report_id: report.report_id, status, note: values.text("note") })}
      onClose={onClose}
    >
      <Field label={t("Note")} optional hint={t("For the next admin who looks.")} error={errors.fields.note}>
        <GrowingInput name="note" defaultValue={report.note ?? ""} />
      </Field>
    </FormDialog>
  );
}
