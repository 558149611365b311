"use client";

import { FileText, NotebookText, Plus } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { UnsavedWorkGuard } from "@/components/editor/unsaved-work";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { contextParams, layers, type Layer, type MergedContext } from "./context-params";
import { DocumentPane } from "./document-pane";
import { layerWords } from "./layer-words";
import { NewDocumentDialog } from "./new-document-dialog";
import { idOf, useDrafts } from "./use-drafts";

export function Documents({ context }: { context: MergedContext }) {
  const t = useT();
  const { may } = useViewer();
  const drafts = useDrafts();
  const [params, setParams] = useQueryStates(contextParams);
  const [addingTo, setAddingTo] = useState<Layer>();
  const mayEdit = (layer: Layer) => layer === "personal" || may("context:Manage");
  const open = (layer: Layer, document: string) =>
    void setParams({ layer, document, view: null, version: null }, { history: "push" });

  const saved = layers.flatMap((layer) => context[layer].documents.map((document) => ({ ...document, layer })));
  // A draft outlives a document that was deleted elsewhere.
  const orphans = drafts.all.filter((draft) => !saved.some((one) => idOf(one) === idOf(draft)));
  const documents = [...saved, ...orphans.map((draft) => ({ ...draft, content: "", version: 0 }))];
  const isNamed = params.document !== null;
  const current = documents.find(({ layer, name }) => !isNamed || (layer === params.layer && name === params.document));

  return (
    <div className="grid items-start gap-4 lg:grid-cols-[15rem_minmax(0,1fr)]">
      <nav aria-label={t("Documents")} className="flex min-w-0 flex-col gap-4">
        {layers.map((layer) => (
          <section key={layer} className="flex flex-col gap-0.5">
            <div className="flex h-7 items-center justify-between">
              <h2 className="font-semibold">{t(layerWords[layer].title)}</h2>
              {mayEdit(layer) && (
                <IconButton icon={Plus} label={t(layerWords[layer].create)} onClick={() => setAddingTo(layer)} />
              )}
            </div>
            <p className="mb-1 text-xs text-muted">{t(layerWords[layer].audience)}</p>
            {documents
              .filter((document) => document.layer === layer)
              .map((document) => (
                <button
                  key={document.name}
                  type="button"
                  aria-current={document === current || undefined}
                  onClick={() => open(layer, document.name)}
                  className="flex h-8 items-center gap-2 rounded-md px-2 text-left hover:bg-subtle aria-[current]:bg-hover aria-[current]:font-medium"
                >
                  <FileText className="size-4 shrink-0 text-muted" />
                  <span className="flex-1 truncate">{document.name}</span>
                  {drafts.of(document) && <Badge tone="warning">{t("Unsaved")}</Badge>}
                </button>
              ))}
          </section>
        ))}
      </nav>
      {current ? (
        <DocumentPane key={idOf(current)} document={current} drafts={drafts} mayEdit={mayEdit(current.layer)} />
      ) : (
        <div className="rounded-lg border">
          <EmptyState
            icon={NotebookText}
            title={isNamed ? t("No document has that name") : t("No documents yet")}
            action={<Button onClick={() => setAddingTo("personal")}>{t("Write a personal document")}</Button>}
          >
            {t(
              "Write down what you would otherwise repeat in each session: your role, your terms, how you like things done.",
            )}
          </EmptyState>
        </div>
      )}
      {addingTo && <NewDocumentDialog layer={addingTo} onCreated={open} onClose={() => setAddingTo(undefined)} />}
      {drafts.all.length > 0 && <UnsavedWorkGuard />}
    </div>
  );
}
