import { useT } from "@/components/i18n/use-t";
import { ResultDialog } from "@/components/ui/result-dialog";
import { ConnectGuide, type NewKey } from "./connect-guide";

export function NewKeyDialog({ newKey, onClose }: { newKey: NewKey; onClose: () => void }) {
  const t = useT();
  return (
    <ResultDialog
      title={t("Key for {name}", { name: newKey.owner.name })}
      description={t("Give it to a client to connect it.")}
      wide
      onClose={onClose}
    >
      <ConnectGuide newKey={newKey} />
    </ResultDialog>
  );
}
