"use client";

import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";
import { useFieldControl } from "./field";

const control =
  "w-full min-w-0 rounded-md border border-border-strong bg-surface placeholder:text-muted/80 focus-visible:-outline-offset-1 aria-invalid:border-danger";

export function Input({ className, ...props }: ComponentProps<"input">) {
  return (
    <input
      autoComplete="off"
      spellCheck={false}
      className={clsx(control, "h-8 px-2.5", className)}
      {...useFieldControl()}
      {...props}
    />
  );
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">) {
  return (
    <textarea
      spellCheck={false}
      className={clsx(control, "px-2.5 py-2 font-mono text-xs", className)}
      {...useFieldControl()}
      {...props}
    />
  );
}

/** Looks like an `Input`, and grows with its text. An `Input` would join the lines of a text that came with several. */
export function GrowingInput({ className, ...props }: ComponentProps<"textarea">) {
  return (
    <textarea
      rows={1}
      spellCheck={false}
      className={clsx(control, "field-sizing-content max-h-64 min-h-8 resize-none px-2.5 py-1.25 leading-5", className)}
      {...useFieldControl()}
      {...props}
    />
  );
}

export function Select({ className, ...props }: ComponentProps<"select">) {
  return (
    <div className={clsx("relative", className)}>
      <select className={clsx(control, "h-8 appearance-none truncate pr-8 pl-2.5")} {...useFieldControl()} {...props} />
      <ChevronDown className="pointer-events-none absolute top-2 right-2 size-4 text-muted" />
    </div>
  );
}
