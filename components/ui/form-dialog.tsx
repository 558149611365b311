"use client";

import type { ReactNode } from "react";
import { Button } from "./button";
import { Dialog, DialogActions, DialogCancel } from "./dialog";
import { Form, type FormValues } from "./form";
import { Notice } from "./notice";

interface FormDialogProps {
  title: string;
  description: ReactNode;
  submitLabel: string;
  destructive?: boolean;
  wide?: boolean;
  pending: boolean;
  /** What belongs to none of the fields. */
  error?: string;
  onSubmit: (values: FormValues) => void;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog({
  submitLabel,
  destructive,
  pending,
  error,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps) {
  return (
    <Dialog {...dialog}>
      <Form onSubmit={onSubmit}>
        {children}
        {error && <Notice tone="danger">{error}</Notice>}
        <DialogActions>
          <DialogCancel />
          <Button type="submit" variant={destructive ? "danger" : "primary"} pending={pending}>
            {submitLabel}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
