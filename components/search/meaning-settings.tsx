"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { RelativeTime } from "@/components/ui/time";
import { MeaningDialog, whatIsSent } from "./meaning-dialog";

type Status = Outputs["get_embeddings"];

const states = {
  off: { label: msg("Off"), tone: "neutral", pollMs: false },
  computing: { label: msg("Computing"), tone: "accent", pollMs: 1000 },
  ready: { label: msg("Ready"), tone: "success", pollMs: false },
  failing: { label: msg("Failing"), tone: "danger", pollMs: 3000 },
} as const;

export function MeaningSettings({ mayManage }: { mayManage: boolean }) {
  const t = useT();
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const query = useQuery(
    useTRPC().get_embeddings.queryOptions(
      {},
      { refetchInterval: ({ state }) => states[state.data?.state ?? "off"].pollMs },
    ),
  );
  const close = () => setDialog(undefined);
  return (
    <QueryView query={query}>
      {(status) => (
        <>
          {status.endpoint ? (
            <SettingList>
              <SettingRow title={t("Search goes by words and by meaning")} description={t(whatIsSent)}>
                {mayManage && (
                  <Toolbar>
                    <Button onClick={() => setDialog("edit")}>{t("Edit")}</Button>
                    <Button variant="caution" onClick={() => setDialog("remove")}>
                      {t("Turn off")}
                    </Button>
                  </Toolbar>
                )}
              </SettingRow>
              <EndpointStatus {...status} endpoint={status.endpoint} />
            </SettingList>
          ) : (
            <div className="rounded-lg border">
              <EmptyState
                icon={Sparkles}
                title={t("Search goes by words alone")}
                action={
                  mayManage && (
                    <Button variant="primary" onClick={() => setDialog("edit")}>
                      {t("Set an endpoint")}
                    </Button>
                  )
                }
              >
                {t(
                  "With an OpenAI-compatible embeddings endpoint, it also finds tools that share no word with the query. Until then, no search leaves this instance.",
                )}
              </EmptyState>
            </div>
          )}
          {dialog === "edit" && <MeaningDialog saved={status.endpoint} onClose={close} />}
          {dialog === "remove" && <RemoveDialog onClose={close} />}
        </>
      )}
    </QueryView>
  );
}

function EndpointStatus({ endpoint, state, tools, last_failure }: Status & { endpoint: object }) {
  const t = useT();
  return (
    <div className="flex flex-col gap-4 p-4">
      {state === "failing" && (
        <Notice tone="warning" title={t("The endpoint is failing")}>
          {t("Searches still answer, by their words. Toolgate keeps trying. To try at once, edit and save it.")}
        </Notice>
      )}
      <Facts>
        <Fact label={t("State")}>
          <Badge tone={states[state].tone} dot>
            {t(states[state].label)}
          </Badge>
        </Fact>
        <Fact label={t("Vectors")}>
          {tools.refused > 0
            ? t(
                "{embedded, number} of {total, plural, one {# tool} other {# tools}}. It refused the text of {refused, plural, one {# tool} other {# tools}}",
                { embedded: tools.embedded, total: tools.total, refused: tools.refused },
              )
            : t("{embedded, number} of {total, plural, one {# tool} other {# tools}}", {
                embedded: tools.embedded,
                total: tools.total,
              })}
        </Fact>
        <Fact label={t("Address")}>{endpoint.url}</Fact>
        <Fact label={t("Model")}>{endpoint.model}</Fact>
        <Fact label={t("Dimensions")}>{endpoint.dimensions}</Fact>
        <Fact label={t("API key")}>{endpoint.has_api_key ? t("Stored") : t("None")}</Fact>
        <Fact label={t("Last failure")}>
          {last_failure && (
            <>
              {last_failure.message}{" "}
              <span className="text-muted">
                <RelativeTime at={last_failure.at} />
              </span>
            </>
          )}
        </Fact>
      </Facts>
    </div>
  );
}

function RemoveDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const remove = useMutation(useTRPC().delete_embeddings.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Search by words alone?")}
      consequence={t(
        "The endpoint, its key and the stored vectors are deleted. Setting it again sends every tool's text anew.",
      )}
      confirmLabel={t("Turn off")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({})}
      onClose={onClose}
    />
  );
}
