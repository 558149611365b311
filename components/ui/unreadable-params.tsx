"use client";

import { useSearchParams } from "next/navigation";
import { useT } from "@/components/i18n/use-t";
import { Notice } from "./notice";

/** A bad value in the address falls back to its default. This says so, lest the page pass for what the link meant. */
export function UnreadableParams({ params }: { params: Record<string, { parse: (text: string) => unknown }> }) {
  const t = useT();
  const unreadable = [...useSearchParams()].filter(
    ([name, text]) => Object.hasOwn(params, name) && params[name]?.parse(text) === null,
  );
  if (unreadable.length === 0) return null;
  const pairs = unreadable.map(([name, text]) => `\`${name}=${text}\``).join(", ");
  return <Notice tone="warning">{t("Left out of this view, because it isn't valid: {pairs}.", { pairs })}</Notice>;
}
