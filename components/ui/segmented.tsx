"use client";

import clsx from "clsx";
import { ToggleGroup } from "radix-ui";

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: string; tone?: "success" | "danger" }[];
  onChange: (value: Value) => void;
}

/** Arrow keys only move the focus, so passing over an option never applies it. */
export function Segmented<Value extends string>({ label, value, options, onChange }: SegmentedProps<Value>) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as Value)}
      className="inline-flex w-fit max-w-full shrink-0 rounded-md bg-hover p-0.5"
    >
      {options.map((option) => (
        <ToggleGroup.Item
          key={option.value}
          value={option.value}
          className={clsx(
            "h-6 rounded-sm px-2 text-xs font-medium whitespace-nowrap text-muted hover:text-text aria-checked:bg-surface aria-checked:ring aria-checked:ring-border-strong",
            option.tone === "success" && "aria-checked:text-success",
            option.tone === "danger" && "aria-checked:text-danger",
            !option.tone && "aria-checked:text-text",
          )}
        >
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
