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
  pending: boolean;
  error?: string;
  onConfirm: () => void;
  onClose: () => void;
}

export function ConfirmDialog({
  title,
  consequence,
  confirmLabel,
  pending,
  error,
  onConfirm,
  onClose,
}: ConfirmDialogProps) {
  return (
    <Dialog title={title} description={consequence} onClose={onClose}>
      <div className="flex flex-col gap-4">
        {error && <Notice tone="danger">{error}</Notice>}
        <DialogActions>
          <DialogCancel />
          <Button variant="danger" pending={pending} onClick={onConfirm}>
            {confirmLabel}
          </Button>
        </DialogActions>
      </div>
    </Dialog>
  );
}
