"use client";

import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { useT } from "@/components/i18n/use-t";
import { IconButton } from "./button";

export function CopyButton({ text, label }: { text: string; label: string }) {
  const t = useT();
  const [copied, setCopied] = useState(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      // Browsers give the clipboard only to HTTPS and localhost pages.
      toast.error(t("The browser didn't allow copying. Select the text and copy it instead."));
    }
  }

  return (
    <>
      <IconButton icon={copied ? Check : Copy} label={t("Copy {label}", { label })} onClick={() => void copy()} />
      <span aria-live="polite" className="sr-only">
        {copied && t("Copied")}
      </span>
    </>
  );
}

export function CopyableId({ id, label }: { id: string; label: string }) {
  return (
    <span className="relative -my-1 inline-flex max-w-full items-center gap-1">
      <code className="truncate text-xs">{id}</code>
      <CopyButton text={id} label={label} />
    </span>
  );
}
