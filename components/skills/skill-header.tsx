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
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink, IconButton } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { CopyableId } from "@/components/ui/copy-button";
import { Dialog } from "@/components/ui/dialog";
import { formatBytes, formatCount } from "@/components/ui/format";
import { shellWord } from "@/components/ui/shell-word";
import { RelativeTime } from "@/components/ui/time";
import { draftsOf } from "./drafts";
import { ReimportButton } from "./list/reimport-button";
import { ShareDialog } from "./sharing/share-dialog";
import { VisibilityBadge } from "./sharing/visibility-badge";
import { useWorkspace } from "./workspace";

export function SkillHeader() {
  const { skill, skillId, canEdit } = useWorkspace();
  const [dialog, setDialog] = useState<"use" | "share" | "delete">();
  const close = () => setDialog(undefined);
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-3 px-4 py-3">
      <div className="min-w-0 flex-1 basis-80">
        <div className="flex min-h-8 flex-wrap items-center gap-x-2">
          <Link href="/skills" className="rounded text-lg tracking-tight text-muted hover:text-text">
            Skills
          </Link>
          <ChevronRight className="size-4 text-muted" />
          <h1 className="text-lg font-semibold tracking-tight wrap-anywhere">{skill.name}</h1>
          <VisibilityBadge visibility={skill.visibility} />
          {!canEdit && <Badge>Read only</Badge>}
        </div>
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted tabular-nums">
          <span className="wrap-anywhere">{skill.owner?.name ?? skill.org_name}</span>
          <span>
            {formatCount(skill.file_count, "file")}, {formatBytes(skill.total_bytes)}
          </span>
          <span>{formatCount(skill.use_count, "use")}</span>
          <span>
            Changed <RelativeTime at={skill.updated_at} />
          </span>
          <CopyableId id={skillId} label="the skill's id" />
        </div>
      </div>
      <div className="flex flex-wrap items-center gap-2">
        <Button icon={Bot} onClick={() => setDialog("use")}>
          Use
        </Button>
        <ButtonLink icon={Download} href={fileUrl(`/skills/${skillId}/download`)} download prefetch={false}>
          Download
        </ButtonLink>
        {canEdit && <ReimportButton />}
        {skill.access === "manage" && (
          <>
            <Button icon={Share2} onClick={() => setDialog("share")}>
              Share
            </Button>
            <IconButton icon={Trash2} label="Delete skill" onClick={() => setDialog("delete")} />
          </>
        )}
      </div>
      {dialog === "use" && <UsageDialog onClose={close} />}
      {dialog === "share" && <ShareDialog skillId={skillId} onClose={close} />}
      {dialog === "delete" && <DeleteSkillDialog onClose={close} />}
    </div>
  );
}

function UsageDialog({ onClose }: { onClose: () => void }) {
  const { skill } = useWorkspace();
  const download = `curl -fOJ -H "Authorization: Bearer $TOOLGATE_API_KEY" ${shellWord(skill.download_url)}`;
  return (
    <Dialog
      title="Use this skill"
      description="A connected agent finds it with list_skills, if its member can read it."
      wide
      onClose={onClose}
    >
      <div className="flex flex-col gap-2">
        <p>To have an agent load it now, say:</p>
        <CodeBlock
          label="the prompt"
          code={`Call get_skill with skill_id ${skill.skill_id}, and follow its instructions.`}
        />
        <p className="mt-2">Or download it, and unzip it into the agent's skills folder:</p>
        <CodeBlock label="the command" code={download} />
      </div>
    </Dialog>
  );
}

function DeleteSkillDialog({ onClose }: { onClose: () => void }) {
  const { skill, skillId, scope } = useWorkspace();
  const router = useRouter();
  const remove = useMutation(
    useTRPC().delete_skill.mutationOptions({
      scope,
      meta: { skipRefresh: true },
      onSuccess() {
        draftsOf(skillId).discardAll();
        toast(`Deleted ${skill.name}.`);
        router.replace("/skills");
      },
    }),
  );
  return (
    <ConfirmDialog
      title={`Delete ${skill.name}?`}
      consequence={`Its ${formatCount(skill.file_count, "file")} and its history go too, for everyone who has it. This can't be undone.`}
      confirmLabel="Delete skill"
      pending={remove.isPending || remove.isSuccess}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ skill_id: skillId })}
      onClose={onClose}
    />
  );
}
