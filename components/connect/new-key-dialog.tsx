import { ResultDialog } from "@/components/ui/result-dialog";
import { ConnectGuide, type NewKey } from "./connect-guide";

export function NewKeyDialog({ newKey, onClose }: { newKey: NewKey; onClose: () => void }) {
  return (
    <ResultDialog
      title={`Key for ${newKey.owner.name}`}
      description="Give it to a client to connect it."
      wide
      onClose={onClose}
    >
      <ConnectGuide newKey={newKey} />
    </ResultDialog>
  );
}
