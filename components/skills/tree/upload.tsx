"use client";

import { useQueryClient } from "@tanstack/react-query";
import type { FileWithPath } from "file-selector";
import { useRef, useState } from "react";
import { toast } from "sonner";
import { failureOf } from "@/components/api/failure";
import { fileUrl, sendFile } from "@/components/api/files";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Prose } from "@/components/ui/prose";
import { joinPath, nameOf } from "../paths";
import { useWorkspace } from "../workspace";

interface Item {
  file: File;
  path: string;
  /** Of the file that it may replace. */
  sha256: string;
}

interface UploadState {
  total: number;
  savedCount: number;
  /** Those whose path another file has. */
  taken: Item[];
  refused: { path: string; message: string }[];
  isRunning: boolean;
}

/** Sends files one by one. The server refuses to replace one unasked, and those wait for an answer. */
export function useUpload() {
  const t = useT();
  const { skillId, reveal } = useWorkspace();
  const queryClient = useQueryClient();
  const [state, setState] = useState<UploadState>();
  const isStopped = useRef(false);

  async function send(items: Item[]): Promise<void> {
    const run: UploadState = { total: items.length, savedCount: 0, taken: [], refused: [], isRunning: true };
    let lastSaved: string | undefined;
    isStopped.current = false;
    for (const item of items) {
      const { file, path, sha256 } = item;
      if (isStopped.current as boolean) break;
      setState({ ...run });
      try {
        const url = fileUrl(`/skills/${skillId}/raw`, { path, expected_sha256: sha256 });
        lastSaved = (await sendFile<{ path: string }>("PUT", url, file)).path;
        run.savedCount++;
      } catch (error) {
        const { details, message } = failureOf(error);
        if (typeof details.current_sha256 === "string") run.taken.push({ ...item, sha256: details.current_sha256 });
        else run.refused.push({ path, message });
      }
    }
    await queryClient.invalidateQueries();
    if (lastSaved) reveal(lastSaved);
    const isSettled = run.taken.length + run.refused.length === 0;
    if (isSettled)
      toast(
        t("Uploaded {savedCount} of {count, plural, one {# file} other {# files}}.", {
          savedCount: t.number(run.savedCount),
          count: run.total,
        }),
      );
    setState(isSettled ? undefined : { ...run, isRunning: false });
  }

  return {
    state,
    start: (files: FileWithPath[], folder: string): Promise<void> => {
      const pathOf = (file: FileWithPath) => joinPath(folder, file.relativePath.replace(/^\.?\//, ""));
      const items = files.map((file) => ({ file, path: pathOf(file), sha256: "none" }));
      // What Git and Finder keep in a folder is no part of it.
      return send(items.filter(({ path }) => !path.includes("/.git/") && nameOf(path) !== ".DS_Store"));
    },
    replace: () => void send(state?.taken ?? []),
    close: () => {
      isStopped.current = true;
      if (!state?.isRunning) setState(undefined);
    },
  };
}

export function UploadDialog({ state, replace, close }: ReturnType<typeof useUpload>) {
  const t = useT();
  if (!state) return null;
  const { total, savedCount, taken, refused, isRunning } = state;
  const asks = !isRunning && taken.length > 0;
  const rows = [...refused, ...taken.map(({ path }) => ({ path, message: t("Exists already.") }))];
  const progress = t("Uploaded {savedCount} of {count, plural, one {# file} other {# files}}.", {
    savedCount: t.number(savedCount),
    count: total,
  });
  const outcome = asks
    ? t("Replace {count, plural, one {# file} other {# files}}?", { count: taken.length })
    : t("Some files were refused");
  return (
    <Dialog
      title={isRunning ? t("Uploading") : outcome}
      description={asks ? `${progress} ${t("A file that is replaced stays in the history.")}` : progress}
      onClose={close}
    >
      <div className="flex flex-col gap-4">
        {isRunning ? (
          <progress
            aria-label={t("Files sent")}
            max={total}
            value={savedCount + rows.length}
            className="w-full accent-accent"
          />
        ) : (
          <ul
            tabIndex={0}
            aria-label={t("Not uploaded")}
            className="max-h-60 divide-y overflow-y-auto rounded-lg border"
          >
            {rows.map(({ path, message }) => (
              <li key={path} className="px-3 py-2 text-xs wrap-anywhere">
                <code className="block">{path}</code>
                <span className="text-muted">
                  <Prose text={message} />
                </span>
              </li>
            ))}
          </ul>
        )}
        <DialogActions>
          <DialogCancel label={isRunning ? t("Stop") : asks ? t("Keep existing") : t("Done")} />
          {asks && (
            <Button variant="danger" onClick={replace}>
              {t("Replace")}
            </Button>
          )}
        </DialogActions>
      </div>
    </Dialog>
  );
}
