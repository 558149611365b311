"use client";

import { formErrorsOf } from "@/components/api/failure";
import { useT } from "@/components/i18n/use-t";
import { FormDialog } from "@/components/ui/form-dialog";
import { NameField } from "@/components/ui/name-field";
import type { Layer } from "./context-params";
import { layerWords } from "./layer-words";
import { useSaveDocument } from "./use-save-document";

interface NewDocumentDialogProps {
  layer: Layer;
  onCreated: (layer: Layer, name: string) => void;
  onClose: () => void;
}

export function NewDocumentDialog({ layer, onCreated, onClose }: NewDocumentDialogProps) {
  const t = useT();
  const create = useSaveDocument(({ name }) => {
    onCreated(layer, name);
    onClose();
  });
  const { fields, general } = formErrorsOf(create.error, ["document"]);
  return (
    <FormDialog
      title={t(layerWords[layer].create)}
      description={t(layerWords[layer].audience)}
      submitLabel={t("Create document")}
      pending={create.isPending}
      error={general}
      onSubmit={(values) => create.mutate({ layer, name: values.text("name"), content: "", version: 0 })}
      onClose={onClose}
    >
      <NameField placeholder={layer === "personal" ? "notes.md" : "glossary.md"} error={fields.document} />
    </FormDialog>
  );
}
