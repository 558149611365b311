"use client";

import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { failureMessageOf, failureOf } from "@/components/api/failure";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { useDrafts } from "../drafts";
import { folderOf, isAtOrUnder, joinPath, nameOf } from "../paths";
import type { Entry } from "../skill-types";
import { useWorkspace } from "../workspace";

interface PathDialogProps {
  title: string;
  description: ReactNode;
  submitLabel: string;
  initialPath: string;
  mutation: { isPending: boolean; error: unknown };
  onSubmit: (path: string) => void;
  onClose: () => void;
}

function PathDialog({ initialPath, mutation, onSubmit, ...dialog }: PathDialogProps) {
  const t = useT();
  const isTaken = mutation.error && failureOf(mutation.error).details.reason === "stale_file";
  const error = isTaken ? t("A file has this path already. Choose another.") : failureMessageOf(mutation.error);
  // Typing replaces the name, and keeps its folder and its extension.
  const [selectName] = useState(() => (input: HTMLInputElement | null) => {
    const start = initialPath.lastIndexOf("/") + 1;
    const dot = initialPath.lastIndexOf(".");
    input?.focus();
    input?.setSelectionRange(start, dot > start ? dot : initialPath.length);
  });
  return (
    <FormDialog {...dialog} pending={mutation.isPending} onSubmit={(values) => onSubmit(values.text("path"))}>
      <Field label={t("Path")} error={error}>
        <Input ref={selectName} name="path" required defaultValue={initialPath} className="font-mono" />
      </Field>
    </FormDialog>
  );
}

export function CreateDialog({ type, folder, onClose }: { type: Entry["type"]; folder: string; onClose: () => void }) {
  const t = useT();
  const { skillId, openFile, reveal } = useWorkspace();
  const client = useTRPCClient();
  const create = useMutation({
    mutationFn: (path: string): Promise<{ path: string }> =>
      type === "folder"
        ? client.create_skill_folder.mutate({ skill_id: skillId, path })
        : client.write_skill_file.mutate({ skill_id: skillId, path, content: "", expected_sha256: "none" }),
    onSuccess({ path }) {
      onClose();
      if (type === "folder") reveal(path);
      else openFile(path, {});
    },
  });
  return (
    <PathDialog
      title={type === "folder" ? t("New folder") : t("New file")}
      description={t("Folders in the path are created too.")}
      submitLabel={type === "folder" ? t("Create folder") : t("Create file")}
      initialPath={joinPath(folder, "")}
      mutation={create}
      onSubmit={create.mutate}
      onClose={onClose}
    />
  );
}

export function useMove() {
  const { skillId, scope, followMove } = useWorkspace();
  const client = useTRPCClient();
  return useMutation({
    scope,
    async mutationFn({ from, to }: { from: string; to: string }) {
      const moved = await client.rename_skill_path.mutate({ skill_id: skillId, from_path: from, to_path: to });
      followMove(moved.from_path, moved.to_path);
    },
  });
}

export function MoveDialog({ entry: { path }, onClose }: { entry: Entry; onClose: () => void }) {
  const t = useT();
  const move = useMove();
  function submit(typed: string) {
    const to = typed.endsWith("/") ? joinPath(folderOf(typed), nameOf(path)) : typed;
    if (to === path) onClose();
    else move.mutate({ from: path, to }, { onSuccess: onClose });
  }
  return (
    <PathDialog
      title={t("Rename or move {name}", { name: nameOf(path) })}
      description={t("Change its name, its folder or both. A path that ends in / keeps the name.")}
      submitLabel={t("Rename or move")}
      initialPath={path}
      mutation={move}
      onSubmit={submit}
      onClose={onClose}
    />
  );
}

export function DeleteDialog({ entry: { type, path }, onClose }: { entry: Entry; onClose: () => void }) {
  const t = useT();
  const { skillId, scope, followDelete, setCursor } = useWorkspace();
  const trpc = useTRPC();
  const hasDraft = [...useDrafts(skillId).keys()].some((drafted) => isAtOrUnder(drafted, path));
  const remove = useMutation(
    trpc[`delete_skill_${type}`].mutationOptions({
      scope,
      meta: { beforeRefresh: () => followDelete(path) },
      onSuccess() {
        setCursor(folderOf(path));
        onClose();
      },
    }),
  );
  const consequences = [
    type === "folder" && t("Everything in it goes too."),
    hasDraft && t("Your unsaved changes there will be lost."),
    t("What was saved can be restored from the history."),
  ];
  return (
    <ConfirmDialog
      title={t("Delete {path}?", { path })}
      consequence={consequences.filter(Boolean).join(" ")}
      confirmLabel={type === "folder" ? t("Delete folder") : t("Delete file")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ skill_id: skillId, path })}
      onClose={onClose}
    />
  );
}
