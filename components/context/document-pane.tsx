"use client";

import { useQueryClient } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { failureOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { TextDiff } from "@/components/diff/text-diff";
import { CodeEditor } from "@/components/editor/code-editor";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { MarkdownPreview } from "@/components/markdown/markdown-preview";
import { Button, IconButton } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { Segmented } from "@/components/ui/segmented";
import { contextParams, type ContextDocument } from "./context-params";
import { DeleteDocumentDialog } from "./delete-document-dialog";
import { DocumentHistory } from "./document-history";
import type { Drafts } from "./use-drafts";
import { useSaveDocument } from "./use-save-document";

const views = (t: Translate) =>
  [
    { value: "edit", label: t("Edit") },
    { value: "preview", label: t("Preview") },
    { value: "history", label: t("History") },
  ] as const;

interface DocumentPaneProps {
  document: ContextDocument;
  drafts: Drafts;
  mayEdit: boolean;
}

export function DocumentPane({ document, drafts, mayEdit }: DocumentPaneProps) {
  const t = useT();
  const [trpc, queries] = [useTRPC(), useQueryClient()];
  const [params, setParams] = useQueryStates(contextParams);
  const [isDeleting, setDeleting] = useState(false);
  const [jump, setJump] = useState<{ line: number }>();
  const save = useSaveDocument((saved) => drafts.settle({ ...document, ...saved }));
  const view = mayEdit ? params.view : "preview";
  const draft = drafts.of(document);
  const { content } = draft ?? document;
  const isOvertaken = draft && draft.version !== document.version && !save.isPending;
  const failure = draft && save.error ? failureOf(save.error) : undefined;
  const line = failure?.details.line;

  function saveOver(version: number) {
    if (!draft || save.isPending) return;
    save.mutate(
      { ...draft, version },
      { onError: () => void queries.invalidateQueries(trpc.get_context.pathFilter()) },
    );
  }
  const saveDraft = () => saveOver(draft?.version ?? 0);

  function discard() {
    drafts.discard(document);
    save.reset();
  }

  return (
    <section aria-label={document.name} className="flex min-w-0 flex-col gap-3">
      <Toolbar>
        <div className="min-w-0 flex-1 basis-48">
          <h2 className="truncate text-base font-semibold">{document.name}</h2>
          <p className="text-xs text-muted tabular-nums">
            {t("Version {version}", { version: document.version })} ·{" "}
            {t("{count, plural, one {# character} other {# characters}}", { count: content.length })}
          </p>
        </div>
        {mayEdit && (
          <>
            <Segmented
              label={t("View")}
              value={view}
              options={views(t)}
              onChange={(next) => void setParams({ view: next })}
            />
            {view !== "history" && document.version > 0 && (
              <IconButton icon={Trash2} label={t("Delete document")} onClick={() => setDeleting(true)} />
            )}
            {draft && <Button onClick={discard}>{t("Discard")}</Button>}
            <Button
              variant="primary"
              pending={save.isPending}
              disabledReason={draft ? undefined : t("Nothing has changed.")}
              onClick={saveDraft}
            >
              {t("Save")}
            </Button>
          </>
        )}
      </Toolbar>
      {failure && failure.code !== "CONFLICT" && (
        <Notice
          tone="danger"
          action={
            typeof line === "number" &&
            view === "edit" && <Button onClick={() => setJump({ line })}>{t("Go to line {line}", { line })}</Button>
          }
        >
          {failure.message}
        </Notice>
      )}
      {isOvertaken && (
        <>
          <Notice
            tone="warning"
            title={
              document.version === 0
                ? t("This document was deleted while you were editing")
                : t("This document was changed while you were editing")
            }
            action={<Button onClick={() => saveOver(document.version)}>{t("Save mine anyway")}</Button>}
          >
            {t("Saving your text would make the changes below. Copy over what should stay, or discard yours.")}
          </Notice>
          <TextDiff label={t("What saving would change")} before={document.content} after={content} />
        </>
      )}
      {view === "edit" && (
        <CodeEditor
          label={t("Text of {name}", { name: document.name })}
          fileName="document.md"
          value={content}
          jump={jump}
          onChange={(text) => drafts.edit(document, text)}
          onSave={saveDraft}
          className="h-96 overflow-clip rounded-lg border"
        />
      )}
      {view === "preview" && (
        <div className="min-h-40 rounded-lg border p-4">
          <MarkdownPreview text={content} />
        </div>
      )}
      {view === "history" && document.version > 0 && (
        <DocumentHistory document={document} hasDraft={draft !== undefined} />
      )}
      {isDeleting && (
        <DeleteDocumentDialog
          document={document}
          onDeleted={() => {
            drafts.discard(document);
            return setParams({ layer: null, document: null, view: null, version: null });
          }}
          onClose={() => setDeleting(false)}
        />
      )}
    </section>
  );
}
