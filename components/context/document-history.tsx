"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { toast } from "sonner";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { TextDiff } from "@/components/diff/text-diff";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { Section } from "@/components/ui/page";
import { RelativeTime } from "@/components/ui/time";
import { contextParams, type ContextDocument } from "./context-params";

type Revision = Outputs["list_context_revisions"]["revisions"][number];

const columns = (t: Translate): Column<Revision>[] => [
  {
    header: t("Revision"),
    cell: ({ version, restored_from }) =>
      restored_from
        ? t("Version {version}, restored from {from}", { version, from: restored_from })
        : t("Version {version}", { version }),
  },
  {
    header: t("By|author"),
    muted: true,
    cell({ author_name, key_name: key }) {
      const name = author_name ?? t("Removed member");
      return key ? t("{name}, with the key {key}", { name, key }) : name;
    },
  },
  {
    header: t("When"),
    width: "w-24",
    show: "medium",
    muted: true,
    cell: (one) => <RelativeTime at={one.created_at} />,
  },
];

interface HistoryProps {
  document: ContextDocument;
  hasDraft: boolean;
}

export function DocumentHistory({ document, hasDraft }: HistoryProps) {
  const t = useT();
  const [params, setParams] = useQueryStates(contextParams);
  const list = useQuery(
    useTRPC().list_context_revisions.queryOptions({ layer: document.layer, document: document.name }),
  );
  return (
    <QueryView query={list}>
      {({ revisions }) => {
        const isShown = ({ version }: Revision) => version === params.version && version <= document.version;
        const version = revisions.find(isShown)?.version ?? document.version;
        return (
          <>
            <div className="max-h-64 overflow-y-auto">
              <DataTable
                label={t("Revisions")}
                rows={revisions}
                rowId={(revision) => String(revision.version)}
                columns={columns(t)}
                openId={String(version)}
                onOpen={(revision) => void setParams({ version: revision.version })}
                empty={null}
              />
            </div>
            <RevisionDiff document={document} hasDraft={hasDraft} version={version} />
          </>
        );
      }}
    </QueryView>
  );
}

function RevisionDiff({ document, hasDraft, version }: HistoryProps & { version: number }) {
  const t = useT();
  const trpc = useTRPC();
  const [, setParams] = useQueryStates(contextParams);
  const address = { layer: document.layer, document: document.name, version };
  const revision = useQuery(trpc.get_context_revision.queryOptions(address));
  const restore = useMutation(
    trpc.restore_context_revision.mutationOptions({
      // The restore may push the oldest revision out.
      meta: { beforeRefresh: () => setParams({ version: null }) },
      onSuccess: (_saved, input) => void toast(t("Restored version {version}.", { version: input.version })),
      onError: toastFailure,
    }),
  );
  const title = t("What version {version} changed", { version });
  const restoreButton = version !== document.version && (
    <Button
      pending={restore.isPending}
      disabledReason={hasDraft ? t("Save or discard your changes first.") : undefined}
      onClick={() => restore.mutate({ ...address, expected_version: document.version })}
    >
      {t("Restore version {version}", { version })}
    </Button>
  );
  return (
    <Section title={title} action={restoreButton}>
      <QueryView query={revision}>
        {({ content, previous_content }) =>
          content || previous_content ? (
            <TextDiff label={title} before={previous_content ?? ""} after={content} />
          ) : (
            <p className="text-muted">{t("It was empty.")}</p>
          )
        }
      </QueryView>
    </Section>
  );
}
