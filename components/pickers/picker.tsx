"use client";

import clsx from "clsx";
import { ChevronDown, type LucideIcon } from "lucide-react";
import { Popover } from "radix-ui";
import { useRef, useState, type ReactElement } from "react";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { OptionSearch } from "./option-search";
import type { OptionSource, PickerOption } from "./option-sources";

interface SearchProps {
  source: OptionSource;
  onPick: (option: PickerOption) => void;
  wide?: boolean;
  /** What is picked takes the focus, so the button doesn't take it back. */
  movesFocus?: boolean;
}

interface PickerProps extends SearchProps {
  /** The button's text. */
  children: string;
  /** What the text is the value of, when it shows a choice already made. */
  label?: string;
  icon?: LucideIcon;
}

/** A button that opens a search. Nothing is loaded until then. */
export function Picker({ children, label, icon, ...search }: PickerProps) {
  return (
    <SearchPopover {...search}>
      <Button icon={icon} aria-label={label && `${label}: ${children}`} className="w-fit max-w-full">
        <span className={clsx("max-w-64 truncate", !icon && "font-normal")}>{children}</span>
        {!icon && <ChevronDown className="size-4 shrink-0 text-muted" />}
      </Button>
    </SearchPopover>
  );
}

export function SearchPopover({
  source,
  onPick,
  wide,
  movesFocus,
  children,
}: SearchProps & { children: ReactElement }) {
  const t = useT();
  const [isOpen, setOpen] = useState(false);
  const isPicked = useRef(false);
  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger asChild>{children}</Popover.Trigger>
      <Popover.Content
        aria-label={t("Choose from the {things}", { things: t(source.noun) })}
        align="start"
        sideOffset={4}
        collisionPadding={8}
        onCloseAutoFocus={(event) => {
          if (movesFocus && isPicked.current) event.preventDefault();
          isPicked.current = false;
        }}
        className={clsx(
          "z-50 max-w-[calc(100vw-1rem)] overflow-clip rounded-lg border bg-raised shadow-overlay",
          wide ? "w-md" : "w-80",
        )}
      >
        <OptionSearch
          source={source}
          onPick={(option) => {
            isPicked.current = true;
            setOpen(false);
            onPick(option);
          }}
        />
      </Popover.Content>
    </Popover.Root>
  );
}
