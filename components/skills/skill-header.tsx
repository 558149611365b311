"use client";

import { useMutation } from "@tanstack/react-query";
import { Bot, ChevronRight, Download, Share2, Trash2 } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { fileUrl } from "@/components/api/files";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink, IconButton } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { CopyableId } from "@/components/ui/copy-button";
import { Dialog } from "@/components/ui/dialog";
import { shellWord } from "@/components/ui/shell-word";
import { RelativeTime } from "@/components/ui/time";
import { draftsOf } from "./drafts";
import { ReimportButton } from "./list/reimport-button";
import { ShareDialog } from "./sharing/share-dialog";
import { VisibilityBadge } from "./sharing/visibility-badge";
import { useWorkspace } from "./workspace";

export function SkillHeader() {
  const t = useT();
  const { skill, skillId, canEdit } = useWorkspace();
  const [dialog, setDialog] = useState<"use" | "share" | "delete">();
  const close = () => setDialog(undefined);
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-3 px-4 py-3">
      <div className="min-w-0 flex-1 basis-80">
        <div className="flex min-h-8 flex-wrap items-center gap-x-2">
          <Link href="/skills" className="rounded text-lg tracking-tight text-muted hover:text-text">
            {t("Skills")}
          </Link>
          <ChevronRight className="size-4 text-muted" />
          <h1 className="text-lg font-semibold tracking-tight wrap-anywhere">{skill.name}</h1>
          <VisibilityBadge visibility={skill.visibility} />
          {!canEdit && <Badge>{t("Read only")}</Badge>}
        </div>
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted tabular-nums">
          <span className="wrap-anywhere">{skill.owner?.name ?? skill.org_name}</span>
          <span>
            {t("{count, plural, one {# file} other {# files}}, {size}", {
              count: skill.file_count,
              size: t.bytes(skill.total_bytes),
            })}
          </span>
          <span>{t("{count, plural, one {# use} other {# uses}}", { count: skill.use_count })}</span>
          <span>{t.rich("Changed {time}", { time: <RelativeTime at={skill.updated_at} /> })}</span>
          <CopyableId id={skillId} label={t("the skill's ID")} />
        </div>
      </div>
      <div className="flex flex-wrap items-center gap-2">
        <Button icon={Bot} onClick={() => setDialog("use")}>
          {t("Use|a skill")}
        </Button>
        <ButtonLink icon={Download} href={fileUrl(`/skills/${skillId}/download`)} download prefetch={false}>
          {t("Download")}
        </ButtonLink>
        {canEdit && <ReimportButton />}
        {skill.access === "manage" && (
          <>
            <Button icon={Share2} onClick={() => setDialog("share")}>
              {t("Share")}
            </Button>
            <IconButton icon={Trash2} label={t("Delete skill")} onClick={() => setDialog("delete")} />
          </>
        )}
      </div>
      {dialog === "use" && <UsageDialog onClose={close} />}
      {dialog === "share" && <ShareDialog skillId={skillId} name={skill.name} onClose={close} />}
      {dialog === "delete" && <DeleteSkillDialog onClose={close} />}
    </div>
  );
}

function UsageDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const { skill } = useWorkspace();
  const download = `curl -fOJ -H "Authorization: Bearer $TOOLGATE_API_KEY" ${shellWord(skill.download_url)}`;
  return (
    <Dialog
      title={t("Use this skill")}
      description={t("A connected agent finds it with list_skills, if its member can read it.")}
      wide
      onClose={onClose}
    >
      <div className="flex flex-col gap-2">
        <p>{t("To have an agent load it now, say:")}</p>
        <CodeBlock
          label={t("the prompt")}
          code={`Call get_skill with skill_id ${skill.skill_id}, and follow its instructions.`}
        />
        <p className="mt-2">{t("Or download it, and unzip it into the agent's skills folder:")}</p>
        <CodeBlock label={t("the command")} code={download} />
      </div>
    </Dialog>
  );
}

function DeleteSkillDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const { skill, skillId, scope } = useWorkspace();
  const router = useRouter();
  const remove = useMutation(
    useTRPC().delete_skill.mutationOptions({
      scope,
      meta: { skipRefresh: true },
      onSuccess() {
        draftsOf(skillId).discardAll();
        toast(t("Deleted {name}.", { name: skill.name }));
        router.replace("/skills");
      },
    }),
  );
  return (
    <ConfirmDialog
      title={t("Delete {name}?", { name: skill.name })}
      consequence={t(
        "Its {count, plural, one {file} other {# files}} and its history go too, for everyone who may use it. This can't be undone.",
        { count: skill.file_count },
      )}
      confirmLabel={t("Delete skill")}
      pending={remove.isPending || remove.isSuccess}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ skill_id: skillId })}
      onClose={onClose}
    />
  );
}
