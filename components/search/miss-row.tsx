"use client";

import { useMutation } from "@tanstack/react-query";
import { Plug, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { connectionsHref } from "@/components/connections/connection-params";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { toolAccessHref } from "@/components/tool-access/tool-access-params";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink, IconButton } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Toolbar } from "@/components/ui/page";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { VisibleText } from "@/components/ui/visible-text";

type Miss = Outputs["list_search_misses"]["misses"][number];

const statuses = {
  missing: { label: msg("No tool fits"), tone: "warning" },
  not_allowed: { label: msg("Not allowed"), tone: "accent" },
  answered: { label: msg("Found now"), tone: "success" },
} as const;

const hrefOf = (path: string, params: Record<string, string>) => `${path}?${new URLSearchParams(params).toString()}`;

function describeFit(t: Translate, { status, tool: name, reason }: Miss) {
  const tool = <span className="font-mono text-text">{name}</span>;
  if (status === "answered") return t.rich("{tool} answers it.", { tool });
  return reason
    ? t.rich("{tool} fits, but {reason}.", { tool, reason })
    : t.rich("{tool} fits, but not everyone who asked may use it.", { tool });
}

export function MissRow({ miss, isOpen, mayManage }: { miss: Miss; isOpen: boolean; mayManage: boolean }) {
  const t = useT();
  const [isDeleting, setDeleting] = useState(false);
  const dismiss = useMutation(useTRPC().dismiss_search_miss.mutationOptions({ onError: toastFailure }));
  const { miss_id, query, service, searches, status, tool, members } = miss;
  return (
    <li className="flex flex-wrap items-start gap-3 p-4">
      <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <h2 className="min-w-0 font-medium">
            <TextLink href={hrefOf("/tools", { q: query, ...(service && { service }) })}>
              <VisibleText text={query} />
            </TextLink>
          </h2>
          <Badge tone={statuses[status].tone}>{t(statuses[status].label)}</Badge>
        </div>
        {tool && <p className="mt-0.5 text-muted">{describeFit(t, miss)}</p>}
        <p className="mt-1 text-xs text-muted">
          {service
            ? t(
                "{searches, plural, one {# search} other {# searches}} by {members, plural, one {# member} other {# members}} in {service}",
                { searches, members, service },
              )
            : t(
                "{searches, plural, one {# search} other {# searches}} by {members, plural, one {# member} other {# members}}",
                { searches, members },
              )}{" "}
          · {miss.empty_searches === searches ? t("No results") : t("Weak matches at best")} ·{" "}
          {t.rich("Last asked {time}", { time: <RelativeTime at={miss.last_searched_at} /> })}
        </p>
      </div>
      <Toolbar>
        <NextSteps miss={miss} />
        {mayManage && (
          <>
            <Button
              variant="ghost"
              pending={dismiss.isPending}
              onClick={() => dismiss.mutate({ miss_id, dismissed: isOpen })}
            >
              {isOpen ? t("Dismiss|search") : t("Reopen|search")}
            </Button>
            <IconButton icon={Trash2} label={t("Delete")} onClick={() => setDeleting(true)} />
          </>
        )}
      </Toolbar>
      {isDeleting && <DeleteDialog missId={miss_id} onClose={() => setDeleting(false)} />}
    </li>
  );
}

function NextSteps({ miss: { status, tool, reason, suggestions } }: { miss: Miss }) {
  const t = useT();
  const mayAdd = useViewer().may("services:Manage");
  if (status === "not_allowed" && tool && reason)
    return (
      <ButtonLink href={toolAccessHref(tool)} prefetch={false}>
        {t("See who may use it")}
      </ButtonLink>
    );
  if (status !== "missing" || !mayAdd) return null;
  if (suggestions.length === 0)
    return (
      <ButtonLink href="/directory" prefetch={false}>
        {t("Browse the directory")}
      </ButtonLink>
    );
  return suggestions.map(({ action, name, display_name }) => (
    <ButtonLink
      key={`${action} ${name}`}
      href={action === "add" ? hrefOf("/directory", { q: display_name }) : connectionsHref(name)}
      prefetch={false}
      icon={action === "add" ? Plus : Plug}
    >
      {action === "add" ? t("Add {name}", { name: display_name }) : t("Connect {name}", { name: display_name })}
    </ButtonLink>
  ));
}

function DeleteDialog({ missId, onClose }: { missId: string; onClose: () => void }) {
  const t = useT();
  const remove = useMutation(useTRPC().delete_search_miss.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Delete this search?")}
      consequence={t(
        "Its text and counts leave this list for good. It comes back if someone searches for it again. The log keeps its own record.",
      )}
      confirmLabel={t("Delete")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ miss_id: missId })}
      onClose={onClose}
    />
  );
}
