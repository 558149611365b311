"use client";

import type { ComponentProps, ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { FormDialog } from "@/components/ui/form-dialog";
import type { JsonObject } from "@/server/platform/json";
import { ArgumentEditor } from "./argument-editor";
import { useArguments } from "./use-arguments";

interface ArgumentDialogProps extends Omit<ComponentProps<typeof FormDialog>, "error" | "onSubmit" | "children"> {
  schema: JsonObject;
  noun?: "arguments" | "inputs";
  initial?: JsonObject;
  /** The last submission's. */
  error: unknown;
  /** The path that leads to these values in the error's issues. */
  under?: string;
  onSubmit: (args: JsonObject) => void;
  /** Further fields, above the schema's. */
  children?: ReactNode;
}

export function ArgumentDialog(props: ArgumentDialogProps) {
  const t = useT();
  const { schema, noun = "arguments", initial, error, under, onSubmit, children, ...dialog } = props;
  const { editor, read, general } = useArguments({ schema, initial, error, under });
  return (
    <FormDialog
      {...dialog}
      wide
      error={general}
      onSubmit={() => {
        const args = read();
        if (args && !dialog.pending) onSubmit(args);
      }}
    >
      {children}
      <ArgumentEditor {...editor} noun={noun}>
        {(viewSwitch, fields) => (
          <>
            <div className="flex items-center justify-between gap-4">
              <h3 className="font-semibold">{noun === "inputs" ? t("Inputs") : t("Arguments")}</h3>
              {viewSwitch}
            </div>
            {fields}
          </>
        )}
      </ArgumentEditor>
    </FormDialog>
  );
}
