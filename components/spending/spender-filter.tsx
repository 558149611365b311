"use client";

import { useQueryStates } from "nuqs";
import { useT } from "@/components/i18n/use-t";
import { Chip } from "@/components/pickers/picker-fields";
import { MemberFilter } from "@/components/pickers/picker-filters";
import { useViewer } from "@/components/shell/viewer";
import { spendingParams } from "./spending-params";

export function SpenderFilter() {
  const t = useT();
  const { may } = useViewer();
  const [{ member }, setParams] = useQueryStates(spendingParams);
  const choose = (id: string) => void setParams({ member: id, cursor: null });
  if (!may("spending:Read")) return null;
  if (!may("members:Read")) return member && <Chip name={t("One member")} onRemove={() => choose("")} />;
  return <MemberFilter label={t("Member")} anyLabel={t("Any member")} value={member} onChange={choose} />;
}
