import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { ConnectGuide, type NewKey } from "./connect-guide";

export function NewKeyDialog({ newKey, onClose }: { newKey: NewKey; onClose: () => void }) {
  return (
    <Dialog
      title={`Key for ${newKey.owner.name}`}
      description="Give it to a client to connect it."
      wide
      onClose={onClose}
    >
      <div className="flex flex-col gap-4">
        <ConnectGuide newKey={newKey} />
        <DialogActions>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </DialogActions>
      </div>
    </Dialog>
  );
}
