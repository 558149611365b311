"use client";

import { ChevronDown, type LucideIcon } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { OptionSearch } from "./option-search";
import type { OptionSource, PickerOption } from "./option-sources";

interface PickerProps {
  source: OptionSource;
  onPick: (option: PickerOption) => void;
  /** The button's text. */
  children: string;
  /** What the text is the value of, when it shows a choice already made. */
  label?: string;
  icon?: LucideIcon;
}

/** A button that opens a search. Nothing is loaded until then. */
export function Picker({ source, onPick, children, label, icon }: PickerProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button icon={icon} aria-label={label && `${label}: ${children}`} className="w-fit max-w-full">
          <span className="max-w-64 truncate">{children}</span>
          {!icon && <ChevronDown className="size-4 shrink-0 text-muted" />}
        </Button>
      </Popover.Trigger>
      <Popover.Content
        aria-label={`Choose from the ${source.noun}`}
        align="start"
        sideOffset={4}
        collisionPadding={8}
        className="z-50 w-80 max-w-[calc(100vw-1rem)] overflow-clip rounded-lg border bg-raised shadow-overlay"
      >
        <OptionSearch
          source={source}
          onPick={(option) => {
            setOpen(false);
            onPick(option);
          }}
        />
      </Popover.Content>
    </Popover.Root>
  );
}
