"use client";

import { Upload } from "lucide-react";
import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { IconButton } from "@/components/ui/button";
import { useWorkspace } from "../workspace";
import { ImportDialog } from "./import-dialog";
import { useImport } from "./use-import";

export function ReimportButton() {
  const t = useT();
  const { skill, skillId, scope, followRestore } = useWorkspace();
  const [isOpen, setOpen] = useState(false);
  const importer = useImport({
    query: { skill_id: skillId, expected_version: skill.version },
    scope,
    beforeRefresh: followRestore,
  });
  function open() {
    if (!importer.isPending) importer.reset();
    setOpen(true);
  }
  return (
    <>
      <IconButton icon={Upload} label={t("Import a new version")} onClick={open} />
      {isOpen && <ImportDialog replaces importer={importer} onClose={() => setOpen(false)} />}
    </>
  );
}
