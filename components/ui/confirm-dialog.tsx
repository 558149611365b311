"use client";

import type { ReactNode } from "react";
import { Button } from "./button";
import { Dialog, DialogActions, DialogCancel } from "./dialog";
import { Notice } from "./notice";

interface ConfirmDialogProps {
  title: string;
  /** What the action will affect. */
  consequence: ReactNode;
  confirmLabel: string;
  /** For where "Cancel" would name the action itself. */
  cancelLabel?: string;
  pending: boolean;
  error?: string;
  onConfirm: () => void;
  onClose: () => void;
  /** False for a change that takes nothing away. */
  destructive?: boolean;
  wide?: boolean;
  children?: ReactNode;
}

export function ConfirmDialog({
  title,
  consequence,
  confirmLabel,
  cancelLabel,
  pending,
  error,
  onConfirm,
  onClose,
  destructive = true,
  wide,
  children,
}: ConfirmDialogProps) {
  return (
    <Dialog title={title} description={consequence} wide={wide} onClose={onClose}>
      <div className="flex flex-col gap-4">
        {children}
        {error && <Notice tone="danger">{error}</Notice>}
        <DialogActions>
          <DialogCancel label={cancelLabel} />
          <Button variant={destructive ? "danger" : "primary"} pending={pending} onClick={onConfirm}>
            {confirmLabel}
          </Button>
        </DialogActions>
      </div>
    </Dialog>
  );
}
