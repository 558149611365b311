"use client";

import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { toastFailure } from "@/components/api/toast-failure";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";

function saveFile(name: string, csv: string): void {
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([csv], { type: "text/csv" })),
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

export function ExportAccessButton({ read }: { read: () => Promise<{ file_name: string; csv: string }> }) {
  const t = useT();
  const download = useMutation({
    mutationFn: read,
    meta: { skipRefresh: true },
    onSuccess: ({ file_name, csv }) => saveFile(file_name, csv),
    onError: toastFailure,
  });
  return (
    <Button className="sm:ml-auto" icon={Download} pending={download.isPending} onClick={() => download.mutate()}>
      {t("Export CSV")}
    </Button>
  );
}
