"use client";

import clsx from "clsx";
import { useRef, type UIEvent } from "react";
import { CodeEditor } from "@/components/editor/code-editor";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { MarkdownPreview } from "@/components/markdown/markdown-preview";
import { Segmented } from "@/components/ui/segmented";
import { useDebounced } from "@/components/ui/use-debounced";
import { DraftHints } from "../hints";
import { isImage, isMarkdown } from "../paths";
import { rawFileUrl, skillFileHref } from "../skill-params";
import { useWorkspace } from "../workspace";
import { ImageView } from "./image-view";

/** HTML has no preview: it is only ever shown as source. */
const hasPreview = (path: string) => isMarkdown(path) || isImage(path);

const views = (t: Translate) =>
  [
    { value: "source", label: t("Source") },
    { value: "split", label: t("Split") },
    { value: "preview", label: t("Preview") },
  ] as const;

function useView(path: string) {
  const { canEdit, params } = useWorkspace();
  if (!hasPreview(path)) return "source";
  const view = params.view ?? (canEdit ? "split" : "preview");
  // A line can be shown only in the source.
  return view === "preview" && params.line ? "split" : view;
}

export function ViewSwitch({ path }: { path: string }) {
  const t = useT();
  const { setParams, clearJump } = useWorkspace();
  const view = useView(path);
  if (!hasPreview(path)) return null;
  function onChange(next: typeof view) {
    clearJump();
    void setParams({ view: next, line: null });
  }
  // A narrow pane has no room for both, and shows the source.
  return (
    <>
      <div className="flex @max-2xl:hidden">
        <Segmented label={t("View")} value={view} options={views(t)} onChange={onChange} />
      </div>
      <div className="flex @2xl:hidden">
        <Segmented
          label={t("View")}
          value={view === "split" ? "source" : view}
          options={views(t).filter(({ value }) => value !== "split")}
          onChange={onChange}
        />
      </div>
    </>
  );
}

export function TextView({ path, text, onChange }: { path: string; text: string; onChange: (text: string) => void }) {
  const t = useT();
  const { skill, skillId, canEdit, jump, openFile } = useWorkspace();
  const view = useView(path);
  const preview = useRef<HTMLDivElement>(null);
  const files = {
    documentPath: path,
    pageUrl: (file: string) => skillFileHref(skillId, file),
    imageUrl: (file: string) => rawFileUrl(skillId, file, skill.version),
    open: openFile,
  };

  function scrollPreviewAlong({ target }: UIEvent) {
    const roomIn = (element: Element) => Math.max(1, element.scrollHeight - element.clientHeight);
    const source = target as Element;
    preview.current?.scrollTo({ top: (source.scrollTop / roomIn(source)) * roomIn(preview.current) });
  }

  return (
    <>
      <div className="flex min-h-0 flex-1">
        {view !== "preview" && (
          <div className="min-w-0 flex-1" onScrollCapture={scrollPreviewAlong}>
            <CodeEditor
              label={t("Source of {path}", { path })}
              fileName={path}
              memoryKey={`${skillId}/${path}`}
              value={text}
              onChange={onChange}
              readOnly={!canEdit}
              jump={jump}
            />
          </div>
        )}
        {view !== "source" && (
          <div
            ref={preview}
            role="group"
            aria-label={t("Preview")}
            tabIndex={0}
            className={clsx(
              "relative flex min-w-0 flex-1 flex-col overflow-y-auto focus-visible:-outline-offset-2",
              view === "split" && "border-l @max-2xl:hidden",
            )}
          >
            {isMarkdown(path) ? (
              <div className="mx-auto w-full max-w-3xl px-5 py-4">
                <MarkdownPreview text={text} files={files} />
              </div>
            ) : (
              <SvgPreview path={path} text={text} />
            )}
          </div>
        )}
      </div>
      {canEdit && isMarkdown(path) && <DraftHints path={path} text={text} />}
    </>
  );
}

function SvgPreview({ path, text }: { path: string; text: string }) {
  const source = encodeURIComponent(useDebounced(text).toWellFormed());
  return <ImageView path={path} src={`data:image/svg+xml;charset=utf-8,${source}`} />;
}
