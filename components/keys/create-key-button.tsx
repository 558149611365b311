"use client";

import { Plus } from "lucide-react";
import { useState } from "react";
import type { Member } from "@/components/api/types";
import type { NewKey } from "@/components/connect/connect-guide";
import { NewKeyDialog } from "@/components/connect/new-key-dialog";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { CreateKeyDialog } from "./create-key-dialog";

/** The button, the form that it opens, and then the key. */
export function CreateKeyButton({ owner }: { owner?: Member }) {
  const t = useT();
  const dialog = useCreateDialog();
  const [newKey, setNewKey] = useState<NewKey>();
  return (
    <>
      <Button variant="primary" icon={Plus} onClick={dialog.open}>
        {t("Create key")}
      </Button>
      {dialog.isOpen && <CreateKeyDialog owner={owner} onCreated={setNewKey} onClose={dialog.close} />}
      {newKey && <NewKeyDialog newKey={newKey} onClose={() => setNewKey(undefined)} />}
    </>
  );
}
