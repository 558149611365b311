"use client";

import { Check, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

export const menuPanelClass =
  "z-50 max-h-(--radix-popper-available-height) w-72 animate-enter overflow-y-auto rounded-lg border bg-raised p-1 shadow-overlay outline-none";
export const menuItemClass =
  "flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 outline-none data-highlighted:bg-hover";

export function Menu({ trigger, children }: { trigger: ReactElement; children: ReactNode }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Content sideOffset={4} collisionPadding={8} align="start" className={menuPanelClass}>
        {children}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}

export function MenuItem({
  icon: Icon,
  onSelect,
  children,
}: {
  icon: LucideIcon;
  onSelect: () => void;
  children: ReactNode;
}) {
  return (
    <DropdownMenu.Item className={menuItemClass} onSelect={onSelect}>
      <Icon className="size-4 text-muted" />
      {children}
    </DropdownMenu.Item>
  );
}

interface MenuChoicesProps {
  label: string;
  value: string | undefined;
  options: readonly { value: string; label: string; icon: LucideIcon }[];
  onChange: (value: string) => void;
}

export function MenuChoices({ label, value, options, onChange }: MenuChoicesProps) {
  return (
    <DropdownMenu.RadioGroup aria-label={label} value={value} onValueChange={onChange}>
      <DropdownMenu.Label className="px-2 py-1.5 text-xs text-muted">{label}</DropdownMenu.Label>
      {options.map(({ icon: Icon, ...option }) => (
        <DropdownMenu.RadioItem key={option.value} value={option.value} className={menuItemClass}>
          <Icon className="size-4 shrink-0 text-muted" />
          <span className="flex-1 truncate">{option.label}</span>
          <DropdownMenu.ItemIndicator>
            <Check className="size-4" />
          </DropdownMenu.ItemIndicator>
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}

export function MenuSeparator() {
  return <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;
}
