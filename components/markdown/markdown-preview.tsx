"use client";

import dynamic from "next/dynamic";
import { Component, type ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { Notice } from "@/components/ui/notice";
import { Skeleton } from "@/components/ui/skeleton";
import { useDebounced } from "@/components/ui/use-debounced";
import type { LinkedFiles } from "./markdown-document";

/** Rendering more would freeze the page for seconds. */
const maxPreviewCharacters = 200_000;

// Never on the server, where every agent's call would wait for a long document to be parsed.
const MarkdownDocument = dynamic(async () => (await import("./markdown-document")).MarkdownDocument, {
  ssr: false,
  loading: Skeleton,
});

/** Keeps the editor on the page when the renderer fails, as it does on very deep nesting. Another text tries again. */
class PreviewBoundary extends Component<{ text: string; fallback: ReactNode; children: ReactNode }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError = () => ({ hasFailed: true });

  override componentDidUpdate(before: { text: string }, { hasFailed }: typeof this.state) {
    if (hasFailed && before.text !== this.props.text) this.setState({ hasFailed: false });
  }

  override render() {
    return this.state.hasFailed ? this.props.fallback : this.props.children;
  }
}

/** It follows `text` as typing pauses. */
export function MarkdownPreview({ text: typed, files }: { text: string; files?: LinkedFiles }) {
  const t = useT();
  const text = useDebounced(typed);
  if (text.length > maxPreviewCharacters)
    return (
      <Notice tone="info">
        {t("A preview takes up to {count, plural, one {# character} other {# characters}}. Read the source instead.", {
          count: maxPreviewCharacters,
        })}
      </Notice>
    );
  return (
    <PreviewBoundary
      text={text}
      fallback={<Notice tone="warning">{t("This text can't be previewed. Read the source instead.")}</Notice>}
    >
      <MarkdownDocument text={text} files={files} />
    </PreviewBoundary>
  );
}
