"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { BellOff } from "lucide-react";
import { useQueryStates } from "nuqs";
import { pageInput } from "@/components/api/paging";
import { PastLastPage } from "@/components/api/past-last-page";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button, ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Toolbar } from "@/components/ui/page";
import { Segmented } from "@/components/ui/segmented";
import { RelativeTime } from "@/components/ui/time";
import { alertParams } from "./alert-params";
import { kindWords, type Alert } from "./alert-words";

const states = (t: Translate) =>
  [
    { value: "open", label: t("Open|unresolved") },
    { value: "resolved", label: t("Resolved") },
    { value: "dismissed", label: t("Dismissed|set aside") },
  ] as const;

const whenNone = {
  open: {
    title: msg("No open alerts"),
    text: msg("Spikes, a quota nearly spent, broken connections, expiring keys and tool changes show up here."),
  },
  dismissed: { title: msg("No dismissed alerts"), text: msg("A dismissed alert waits here until its cause is gone.") },
  resolved: {
    title: msg("No resolved alerts"),
    text: msg("An alert moves here when its cause is gone, and is kept for 90 days."),
  },
};

export function AlertList({ mayManage }: { mayManage: boolean }) {
  const t = useT();
  const [{ state, page }, setParams] = useQueryStates(alertParams);
  const list = useQuery(useTRPC().list_alerts.queryOptions({ state, ...pageInput(page) }));
  return (
    <>
      <Toolbar>
        <Segmented
          label={t("State")}
          value={state}
          options={states(t)}
          onChange={(next) => void setParams({ state: next, page: null })}
        />
      </Toolbar>
      <QueryView query={list}>
        {({ alerts, total }) => (
          <div className="rounded-lg border">
            {total === 0 && (
              <EmptyState icon={BellOff} title={t(whenNone[state].title)}>
                {t(whenNone[state].text)}
              </EmptyState>
            )}
            {total > 0 && alerts.length === 0 && <PastLastPage />}
            <ul className="divide-y">
              {alerts.map((alert) => (
                <AlertRow key={alert.alert_id} alert={alert} mayManage={mayManage} />
              ))}
            </ul>
            <UrlPager total={total} />
          </div>
        )}
      </QueryView>
    </>
  );
}

function AlertRow({ alert, mayManage }: { alert: Alert; mayManage: boolean }) {
  const t = useT();
  const dismiss = useMutation(useTRPC().dismiss_alert.mutationOptions({ onError: toastFailure }));
  const { alert_id, kind, state, resolved_at, dismissed_by } = alert;
  const { label, icon: Icon, link } = kindWords[kind];
  const { pathname, search } = new URL(alert.url);
  return (
    <li className="flex flex-wrap items-start gap-3 p-4">
      <span
        className={clsx(
          "grid size-8 shrink-0 place-items-center rounded-lg",
          state === "open" ? "bg-warning-soft text-warning" : "bg-hover text-muted",
        )}
      >
        <Icon className="size-4" />
      </span>
      <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
        <h2 className="font-medium">{alert.title}</h2>
        <p className="text-muted">{alert.detail}</p>
        <p className="mt-1 text-xs text-muted">
          {t(label)} · {t.rich("Raised {time}", { time: <RelativeTime at={alert.raised_at} /> })}
          {dismissed_by && ` · ${t("Dismissed by {name}", { name: dismissed_by })}`}
          {resolved_at && <> · {t.rich("Resolved {time}", { time: <RelativeTime at={resolved_at} /> })}</>}
        </p>
      </div>
      <Toolbar>
        <ButtonLink href={pathname + search} prefetch={false}>
          {state === "resolved" ? t("Open") : t(link)}
        </ButtonLink>
        {mayManage && state !== "resolved" && (
          <Button
            variant="ghost"
            pending={dismiss.isPending}
            onClick={() => dismiss.mutate({ alert_id, dismissed: state === "open" })}
          >
            {state === "open" ? t("Dismiss|set aside") : t("Reopen|unresolved")}
          </Button>
        )}
      </Toolbar>
    </li>
  );
}
