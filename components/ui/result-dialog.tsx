import type { ComponentProps } from "react";
import { useT } from "@/components/i18n/use-t";
import { Button } from "./button";
import { Dialog, DialogActions } from "./dialog";

/** Shows what was just made, and asks nothing. */
export function ResultDialog({ children, ...dialog }: ComponentProps<typeof Dialog>) {
  const t = useT();
  return (
    <Dialog {...dialog}>
      <div className="flex flex-col gap-4">
        {children}
        <DialogActions>
          <Button variant="primary" onClick={dialog.onClose}>
            {t("Done")}
          </Button>
        </DialogActions>
      </div>
    </Dialog>
  );
}
