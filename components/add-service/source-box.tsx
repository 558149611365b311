"use client";

import clsx from "clsx";
import { FileText, X } from "lucide-react";
import { useMemo, useState, type ClipboardEvent, type DragEvent, type KeyboardEvent } from "react";
import { useT } from "@/components/i18n/use-t";
import { IconButton } from "@/components/ui/button";
import { ChooseFileButton } from "@/components/ui/choose-file-button";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/input";
import { recognize } from "./recognize";

interface Content {
  text: string;
  /** Stands in place of a text that is too long to edit. */
  label?: string;
  problem?: string;
}

const maxFileMegabytes = 50;
// A text box crawls with more.
const maxEditableCharacters = 100_000;

export function useSourceBox(onChange?: () => void) {
  const t = useT();
  const [content, setContent] = useState<Content>({ text: "" });
  const recognized = useMemo(() => recognize(t, content.text), [t, content.text]);
  function change(next: Content) {
    setContent(next);
    onChange?.();
  }
  return { content, recognized, onChange: change };
}

interface SourceBoxProps extends ReturnType<typeof useSourceBox> {
  label: string;
  hint: string;
  error?: string;
  placeholder?: string;
  optional?: boolean;
}

export function SourceBox({
  content,
  recognized,
  onChange,
  label,
  hint,
  error,
  placeholder,
  optional,
}: SourceBoxProps) {
  const t = useT();
  const [isDraggedOver, setDraggedOver] = useState(false);

  function read([file, ...others]: File[]): void {
    if (!file) return;
    const refuse = (problem: string) => onChange({ ...content, problem });
    if (others.length > 0) return refuse(t("Drop one file at a time."));
    if (file.size > maxFileMegabytes * 2 ** 20)
      return refuse(
        t("`{name}` is over the limit of {megabytes} MB.", { name: file.name, megabytes: maxFileMegabytes }),
      );
    // Unlike `file.text()`, it reads UTF-16 by its byte-order mark.
    const reader = new FileReader();
    reader.onerror = () => refuse(t("`{name}` can't be read.", { name: file.name }));
    reader.onload = (): void => {
      const text = reader.result as string;
      if (!text.trim() || text.includes("\0"))
        return refuse(t("`{name}` holds no text. Give a JSON or YAML file.", { name: file.name }));
      onChange({ text, label: `${file.name}, ${t.bytes(file.size)}` });
    };
    reader.readAsText(file);
  }

  function paste(event: ClipboardEvent) {
    const text = event.clipboardData.getData("text");
    if (text.length <= maxEditableCharacters) return;
    event.preventDefault();
    onChange({ text, label: t("Pasted text, {size}", { size: t.bytes(new Blob([text]).size) }) });
  }

  function drag(event: DragEvent) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setDraggedOver(event.type === "dragover");
    if (event.type === "drop") read([...event.dataTransfer.files]);
  }

  function submitAddress(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.key !== "Enter" || (recognized.type !== "address" && recognized.type !== "system")) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }

  return (
    <div
      onDragOver={drag}
      onDragLeave={drag}
      onDrop={drag}
      className={clsx(
        "relative rounded-md",
        isDraggedOver && "outline-2 outline-offset-4 outline-accent outline-dashed",
      )}
    >
      <Field label={label} hint={hint} error={content.problem ?? error} optional={optional}>
        {content.label ? (
          <div className="flex h-10 items-center gap-2 rounded-md border border-border-strong bg-subtle pr-1.5 pl-2.5">
            <FileText className="size-4 shrink-0 text-muted" />
            <span className="flex-1 truncate">{content.label}</span>
            <IconButton icon={X} label={t("Remove")} onClick={() => onChange({ text: "" })} />
          </div>
        ) : (
          <Textarea
            required={!optional}
            placeholder={placeholder}
            value={content.text}
            onChange={(event) => onChange({ text: event.target.value })}
            onPaste={paste}
            onKeyDown={submitAddress}
            className="field-sizing-content max-h-56 min-h-24"
          />
        )}
      </Field>
      <ChooseFileButton onChoose={read} />
    </div>
  );
}
