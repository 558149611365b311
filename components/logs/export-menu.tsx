"use client";

import { Braces, Download, Sheet } from "lucide-react";
import { fileUrl } from "@/components/api/files";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Menu, MenuItem } from "@/components/ui/menu";
import { logFilterInput, type LogFilters } from "./log-params";

/** The browser saves the file as it arrives, so a log of any size never has to fit in the page. */
export function ExportMenu({ filters, disabledReason }: { filters: Partial<LogFilters>; disabledReason?: string }) {
  const t = useT();
  const { me } = useViewer();
  const button = (
    <Button icon={Download} disabledReason={disabledReason}>
      {t("Export")}
    </Button>
  );
  if (disabledReason) return button;

  function save(format: "csv" | "jsonl") {
    const href = fileUrl("/analytics/logs/export", { ...logFilterInput(me, filters), format });
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  }
  return (
    <Menu trigger={button}>
      <MenuItem icon={Sheet} onSelect={() => save("csv")}>
        {t("CSV")}
      </MenuItem>
      <MenuItem icon={Braces} onSelect={() => save("jsonl")}>
        {t("JSON Lines")}
      </MenuItem>
    </Menu>
  );
}
