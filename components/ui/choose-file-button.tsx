"use client";

import { Upload } from "lucide-react";
import { useRef } from "react";
import { useT } from "@/components/i18n/use-t";
import { Button } from "./button";

/** Sits level with the label of the field that it fills, in a positioned parent. */
export function ChooseFileButton({ onChoose }: { onChoose: (files: File[]) => void }) {
  const t = useT();
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button
        variant="ghost"
        icon={Upload}
        className="absolute -top-2 right-0"
        onClick={() => chooser.current?.click()}
      >
        {t("Choose a file")}
      </Button>
      <input
        ref={chooser}
        type="file"
        hidden
        onChange={({ target }) => {
          onChoose([...(target.files ?? [])]);
          // Otherwise the same file, corrected, would be no change.
          target.value = "";
        }}
      />
    </>
  );
}
