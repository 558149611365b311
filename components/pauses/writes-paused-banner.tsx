"use client";

import { useQuery } from "@tanstack/react-query";
import { OctagonPause } from "lucide-react";
import Link from "next/link";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { PauseStory } from "./pause-labels";
import { pausesInput } from "./pause-params";

// Someone else may pull the stop while this page is open.
const refetchInterval = 30_000;

export function WritesPausedBanner() {
  const t = useT();
  const { may } = useViewer();
  const { data } = useQuery(useTRPC().list_pauses.queryOptions(pausesInput, { refetchInterval }));
  const writes = data?.pauses.find(({ type }) => type === "writes");
  if (!writes) return null;
  return (
    <div
      role="status"
      aria-label={t("Writes are paused")}
      className="flex gap-2.5 border-b bg-danger-soft px-4 py-2 md:px-8"
    >
      <OctagonPause className="mt-0.5 size-4 shrink-0 text-danger" />
      <p className="min-w-0 flex-1 wrap-anywhere">
        <span className="font-medium text-danger">{t("No tool can write.")}</span> <PauseStory pause={writes.pause} />
      </p>
      {may("pauses:Manage") && (
        <Link href="/emergency-stop" prefetch={false} className="h-fit shrink-0 rounded font-medium underline">
          {t("Review|pause")}
        </Link>
      )}
    </div>
  );
}
