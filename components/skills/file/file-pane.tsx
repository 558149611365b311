"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, FileQuestion, FileX, Undo2 } from "lucide-react";
import { useState } from "react";
import { failureOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button, ButtonLink, IconButton } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { draftsOf, useDrafts } from "../drafts";
import { isImage, nameOf, skillFile } from "../paths";
import { rawFileUrl } from "../skill-params";
import type { SkillFile } from "../skill-types";
import { useWorkspace } from "../workspace";
import { Conflict } from "./conflict";
import { ImageView } from "./image-view";
import { TextView, ViewSwitch } from "./text-view";
import { useSave } from "./use-save";

export function FilePane({ path }: { path: string }) {
  const t = useT();
  const { skillId, canEdit, openFile } = useWorkspace();
  const query = useQuery(useTRPC().read_skill_file.queryOptions({ skill_id: skillId, path }));
  const draft = useDrafts(skillId).get(path);
  const save = useSave(path);
  const isMissing = query.error !== null && failureOf(query.error).code === "NOT_FOUND";
  const file = isMissing ? undefined : query.data;
  const saved =
    file && file.content !== null && !file.has_more ? { text: file.content, sha256: file.sha256 } : undefined;
  const base = draft?.base ?? saved;
  const hasConflict = draft && !save.isPending && (isMissing || (file && file.sha256 !== draft.base.sha256));

  return (
    <section aria-label={path} className="flex min-h-0 flex-1 flex-col">
      <div className="flex min-h-10 shrink-0 flex-wrap items-center justify-end gap-x-2 border-b py-0.5 pr-2 pl-4">
        <h2 title={path} className="flex-1 basis-20 truncate font-mono text-xs leading-8 font-medium">
          {path}
        </h2>
        {base && <ViewSwitch path={path} />}
        {draft && <DiscardButton path={path} />}
        {canEdit && base && (
          <Button
            variant={draft ? "primary" : "ghost"}
            className="h-7! min-w-16"
            pending={save.isPending && draft !== undefined}
            disabledReason={hasConflict ? t("Settle the conflict first.") : undefined}
            onClick={() => draft && save.mutate(undefined)}
          >
            {draft ? t("Save") : t("Saved")}
          </Button>
        )}
      </div>
      {hasConflict && <Conflict path={path} draft={draft} current={file} onOverwrite={save.mutate} />}
      {base ? (
        <TextView
          path={path}
          text={draft?.text ?? base.text}
          onChange={(text) => draftsOf(skillId).set(path, { text, base })}
        />
      ) : isMissing ? (
        <EmptyState
          icon={FileX}
          title={t("No such file")}
          action={<Button onClick={() => openFile(skillFile)}>{t("Open {name}", { name: skillFile })}</Button>}
        >
          {t("It may have been moved or deleted.")}
        </EmptyState>
      ) : (
        <QueryView query={query}>{(other) => <UneditableFile file={other} />}</QueryView>
      )}
      {file && <FileFacts file={file} />}
    </section>
  );
}

function DownloadLink({ file, ...look }: { file: SkillFile; variant?: "ghost"; className?: string }) {
  const t = useT();
  const href = rawFileUrl(file.skill_id, file.path, file.sha256);
  return (
    <ButtonLink {...look} icon={Download} href={href} download={nameOf(file.path)} prefetch={false}>
      {t("Download file")}
    </ButtonLink>
  );
}

function UneditableFile({ file }: { file: SkillFile }) {
  const t = useT();
  if (isImage(file.path)) return <ImageView src={rawFileUrl(file.skill_id, file.path, file.sha256)} path={file.path} />;
  return (
    <div className="flex-1">
      <EmptyState
        icon={FileQuestion}
        title={file.is_binary ? t("This file isn't UTF-8 text") : t("This file is too large to edit here")}
        action={<DownloadLink file={file} />}
      >
        {t("Download it to see it. To change it, upload a file of the same name.")}
      </EmptyState>
    </div>
  );
}

function FileFacts({ file }: { file: SkillFile }) {
  const t = useT();
  const { canEdit, scope } = useWorkspace();
  const { skill_id, path, executable } = file;
  const setExecutable = useMutation(
    useTRPC().set_skill_file_executable.mutationOptions({ scope, onError: toastFailure }),
  );
  const small = "h-6! px-1.5! text-xs font-normal";
  return (
    <div className="flex h-8 shrink-0 items-center gap-2 border-t pr-2 pl-4 text-xs text-muted">
      <span className="flex-1 whitespace-nowrap tabular-nums">{t.bytes(file.size)}</span>
      {canEdit && !file.is_binary && <span className="@max-xl:hidden">{t("Esc, then Tab, leaves the editor")}</span>}
      {canEdit ? (
        <label className="flex cursor-pointer items-center gap-1.5 px-1.5 hover:text-text">
          <input
            type="checkbox"
            className="accent-accent"
            checked={setExecutable.isPending ? setExecutable.variables.executable : executable}
            onChange={({ target }) => setExecutable.mutate({ skill_id, path, executable: target.checked })}
          />
          {t("Executable")}
        </label>
      ) : (
        executable && <span>{t("Executable")}</span>
      )}
      <DownloadLink file={file} variant="ghost" className={small} />
    </div>
  );
}

function DiscardButton({ path }: { path: string }) {
  const t = useT();
  const { skillId } = useWorkspace();
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <IconButton icon={Undo2} label={t("Discard changes")} onClick={() => setAsking(true)} />
      {isAsking && (
        <ConfirmDialog
          title={t("Discard your changes to {name}?", { name: nameOf(path) })}
          consequence={t("They were never saved, so the history doesn't have them.")}
          confirmLabel={t("Discard")}
          pending={false}
          onConfirm={() => draftsOf(skillId).discard(path)}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
