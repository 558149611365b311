"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPCClient } from "@/components/api/trpc";
import { TextDiff } from "@/components/diff/text-diff";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import type { FileChange } from "../skill-types";
import { useWorkspace } from "../workspace";

/** As for `diff_skill_file`. The page compares by itself, to mark words and to unfold unchanged lines. */
const maxComparedBytes = 256 * 1024;

const kinds = {
  added: { label: msg("added"), tone: "success" },
  changed: { label: msg("changed"), tone: "accent" },
  moved: { label: msg("moved"), tone: "neutral" },
  deleted: { label: msg("deleted"), tone: "danger" },
} as const;

interface ChangedFileProps {
  version: number;
  change: FileChange;
}

export function ChangedFile({ initiallyOpen, ...props }: ChangedFileProps & { initiallyOpen: boolean }) {
  const t = useT();
  const { kind, type, path, old_path, before, after } = props.change;
  const summary = (
    <span className="space-x-2">
      <Badge tone={kinds[kind].tone}>{t(kinds[kind].label)}</Badge>
      <code className="text-xs wrap-anywhere text-text">
        {old_path && `${old_path} → `}
        {type === "folder" ? `${path}/` : path}
      </code>
      {before && after && before.executable !== after.executable && (
        <Badge tone="warning">{after.executable ? t("now executable") : t("no longer executable")}</Badge>
      )}
    </span>
  );
  if (type === "folder" || kind === "moved") return <p className="py-0.5 pl-3.5">{summary}</p>;
  const isComparable = [before, after].every((file) => !file || (!file.is_binary && file.size <= maxComparedBytes));
  const sizes = [before, after].flatMap((file) => (file ? t.bytes(file.size) : [])).join(" → ");
  return (
    <Disclosure summary={summary} initiallyOpen={initiallyOpen}>
      {isComparable ? (
        <ChangedLines {...props} />
      ) : (
        <p className="text-muted">{t("Binary, or too large to compare: {sizes}.", { sizes })}</p>
      )}
    </Disclosure>
  );
}

function ChangedLines({ version, change: { path, before, after } }: ChangedFileProps) {
  const t = useT();
  const { skillId } = useWorkspace();
  const client = useTRPCClient();
  const textAt = async (at: number) =>
    (await client.read_skill_file.query({ skill_id: skillId, path, version: at })).content ?? "";
  const query = useQuery({
    queryKey: ["changed lines", skillId, version, path],
    queryFn: () => Promise.all([before ? textAt(version - 1) : "", after ? textAt(version) : ""]),
    staleTime: "static",
  });
  return (
    <QueryView query={query}>
      {([was, is]) =>
        was === is ? (
          <p className="text-muted">{is ? t("Its text is the same.") : t("It is empty.")}</p>
        ) : (
          <TextDiff label={t("Changes to {path}", { path })} before={was} after={is} />
        )
      }
    </QueryView>
  );
}
