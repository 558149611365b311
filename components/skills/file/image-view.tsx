"use client";

import { ImageOff } from "lucide-react";
import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { EmptyState } from "@/components/ui/empty-state";

/** As an `<img>`, an SVG runs no script and loads nothing. */
export function ImageView({ src, path }: { src: string; path: string }) {
  const t = useT();
  const [brokenSrc, setBrokenSrc] = useState<string>();
  return (
    <div className="flex min-h-0 min-w-0 flex-1 items-center justify-center p-6">
      {brokenSrc === src ? (
        <EmptyState icon={ImageOff} title={t("This image can't be shown")}>
          {t("It is damaged, or not of the kind that its name says.")}
        </EmptyState>
      ) : (
        // eslint-disable-next-line @next/next/no-img-element -- its size is unknown
        <img
          src={src}
          alt={path}
          onError={() => setBrokenSrc(src)}
          className="max-h-full max-w-full border bg-[repeating-conic-gradient(var(--hover)_0_25%,transparent_0_50%)] bg-size-[16px_16px]"
        />
      )}
    </div>
  );
}
