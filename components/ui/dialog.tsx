"use client";

import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { Button, IconButton } from "./button";
import { useReturnFocus } from "./use-return-focus";

interface DialogProps {
  title: string;
  description: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open while it is mounted, so its form starts afresh each time. */
export function Dialog({ title, description, wide = false, onClose, children }: DialogProps) {
  const t = useT();
  const returnFocus = useReturnFocus();
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 flex items-start justify-center overflow-y-auto bg-scrim p-3 sm:py-[7vh]">
          <Primitive.Content
            // A stray click must not throw away a half-filled form, or a key that is shown once.
            onInteractOutside={(event) => event.preventDefault()}
            onCloseAutoFocus={returnFocus}
            className={clsx(
              "relative w-full animate-enter rounded-xl border bg-raised p-5 shadow-overlay outline-none",
              wide ? "max-w-xl" : "max-w-md",
            )}
          >
            <Primitive.Title className="pr-8 text-base font-semibold wrap-anywhere">{title}</Primitive.Title>
            <Primitive.Description className="mt-1 mb-4 text-muted">{description}</Primitive.Description>
            {children}
            <Primitive.Close asChild>
              <IconButton icon={X} label={t("Close")} className="absolute top-4 right-4" />
            </Primitive.Close>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export function DialogActions({ children }: { children: ReactNode }) {
  return <div className="flex flex-wrap justify-end gap-2 pt-1">{children}</div>;
}

export function DialogCancel({ label }: { label?: string }) {
  const t = useT();
  return (
    <Primitive.Close asChild>
      <Button>{label ?? t("Cancel")}</Button>
    </Primitive.Close>
  );
}
