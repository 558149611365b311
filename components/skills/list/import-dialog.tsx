"use client";

import { FileArchive, FolderOpen, LoaderCircle, Upload, type LucideIcon } from "lucide-react";
import { useRef, type ComponentProps } from "react";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { ImportReport } from "./import-report";
import type { Importer } from "./use-import";

const adding = {
  title: msg("Import skills"),
  description: msg("They stay private until you share them."),
  prompt: msg("Drop a zip, a folder or a SKILL.md"),
};
const replacing = {
  title: msg("Import a new version"),
  description: msg(
    "A zip or a folder replaces all of the files, and a SKILL.md only that one. The history keeps the old ones.",
  ),
  prompt: msg("Choose a zip, a folder or a SKILL.md"),
};

interface ImportDialogProps {
  importer: Importer;
  /** It imports over one skill, whose page takes drops for its own files. */
  replaces?: boolean;
  onClose: () => void;
}

export function ImportDialog({ importer, replaces = false, onClose }: ImportDialogProps) {
  const t = useT();
  const { outcomes, error, isPending } = importer;
  const { title, description, prompt } = replaces ? replacing : adding;
  return (
    <Dialog wide title={t(title)} description={t(description)} onClose={onClose}>
      <div className="flex flex-col gap-4">
        <div className="flex flex-col items-center gap-3 rounded-lg border border-dashed border-border-strong px-4 py-6 text-center">
          {isPending ? (
            <LoaderCircle className="size-5 animate-spin text-muted" />
          ) : (
            <Upload className="size-5 text-muted" />
          )}
          <p aria-live="polite" className="font-medium">
            {isPending ? t("Importing…") : t(prompt)}
          </p>
          <div className="flex flex-wrap justify-center gap-2">
            <Picker
              importer={importer}
              icon={FileArchive}
              label={replaces ? t("Choose a file") : t("Choose files")}
              accept=".zip,.skill,.md"
              multiple={!replaces}
            />
            <Picker importer={importer} icon={FolderOpen} label={t("Choose a folder")} {...{ webkitdirectory: "" }} />
          </div>
          <p className="text-xs text-balance text-muted">
            {!replaces && `${t("A zip may hold several skills, as a repository's does.")} `}
            {t("Browsers don't pass on a folder's executable bits or empty folders: zip it to keep them.")}
          </p>
        </div>
        {error && (
          <Notice tone="danger">{t("The browser can't read it: {message}", { message: error.message })}</Notice>
        )}
        {outcomes?.length === 0 && (
          <Notice tone="danger">{t("That holds no files. Choose a folder with a SKILL.md.")}</Notice>
        )}
        {outcomes?.map((outcome) => (
          <ImportReport
            key={outcome.upload.name}
            outcome={outcome}
            onSkipInvalid={() => importer.skipInvalid(outcome.upload)}
          />
        ))}
        <DialogActions>
          <DialogCancel label={outcomes || isPending ? t("Done") : t("Cancel")} />
        </DialogActions>
      </div>
    </Dialog>
  );
}

interface PickerProps extends ComponentProps<"input"> {
  importer: Importer;
  icon: LucideIcon;
  label: string;
}

function Picker({ importer, icon, label, ...props }: PickerProps) {
  const t = useT();
  const input = useRef<HTMLInputElement>(null);
  function choose() {
    if (!input.current) return;
    // Otherwise the same file, now mended, would count as no change.
    input.current.value = "";
    input.current.click();
  }
  return (
    <>
      <Button icon={icon} disabledReason={importer.isPending ? t("An import is running.") : undefined} onClick={choose}>
        {label}
      </Button>
      <input ref={input} type="file" hidden onChange={importer.start} {...props} />
    </>
  );
}
