"use client";

import type { ReactNode } from "react";

export interface FormValues {
  /** As typed, for passwords. */
  raw(name: string): string;
  text(name: string): string;
  optionalText(name: string): string | undefined;
  optionalNumber(name: string): number | undefined;
  isChecked(name: string): boolean;
  list(name: string): string[];
  /** Trimmed, without the empty ones. */
  lines(name: string): string[];
}

function readValues(data: FormData): FormValues {
  const list = (name: string) => data.getAll(name).filter((value) => typeof value === "string");
  const raw = (name: string) => list(name)[0] ?? "";
  const text = (name: string) => raw(name).trim();
  return {
    raw,
    text,
    list,
    optionalText: (name) => text(name) || undefined,
    optionalNumber: (name) => (text(name) ? Number(text(name)) : undefined),
    isChecked: (name) => data.has(name),
    lines: (name) =>
      raw(name)
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
  };
}

interface FormProps {
  onSubmit: (values: FormValues) => void;
  hidden?: boolean;
  children: ReactNode;
}

/** Unlike a form action, it keeps what was typed when the server refuses it. */
export function Form({ onSubmit, hidden, children }: FormProps) {
  return (
    <form
      // Submitted before the scripts arrive, a GET would put passwords in the address.
      method="post"
      hidden={hidden}
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(readValues(new FormData(event.currentTarget, event.nativeEvent.submitter)));
      }}
    >
      {children}
    </form>
  );
}

export function FormRow({ children }: { children: ReactNode }) {
  return <div className="grid gap-3 sm:grid-cols-2">{children}</div>;
}
