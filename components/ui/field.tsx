"use client";

import { createContext, use, useId, type ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { Prose } from "./prose";

interface ControlProps {
  id?: string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
}

const ControlContext = createContext<ControlProps>({});

/** Ties a control to the label, hint and error of the `Field` around it. */
export function useFieldControl(): ControlProps {
  return use(ControlContext);
}

interface FieldProps {
  label: string;
  hint?: string;
  error?: string;
  optional?: boolean;
  children: ReactNode;
}

export function Field({ label, hint, error, optional = false, children }: FieldProps) {
  const t = useT();
  const id = useId();
  const note = error ?? hint;
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <div className="flex items-baseline gap-2">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {optional && <span className="text-xs text-muted">{t("Optional")}</span>}
      </div>
      <ControlContext value={{ id, "aria-describedby": note && `${id}-note`, "aria-invalid": error !== undefined }}>
        {children}
      </ControlContext>
      {note && (
        <p id={`${id}-note`} role={error && "alert"} className={error ? "text-xs text-danger" : "text-xs text-muted"}>
          <Prose text={note} />
        </p>
      )}
    </div>
  );
}

export function FieldGroup({ legend, error, children }: { legend: string; error?: string; children: ReactNode }) {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">{legend}</legend>
      <div className="flex flex-col gap-2">{children}</div>
      {error && (
        <p role="alert" className="mt-1.5 text-xs text-danger">
          <Prose text={error} />
        </p>
      )}
    </fieldset>
  );
}
