import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Notice } from "@/components/ui/notice";
import { bindsViewerForGood, type Subject } from "./subject";

/** Shown to a non-owner before a limit that would hold for them too. */
export function SelfBindingNotice({ subject }: { subject: Subject }) {
  const t = useT();
  if (!bindsViewerForGood(useViewer().me, subject)) return null;
  return (
    <Notice tone="warning" title={t("This binds you too")}>
      {t("Whatever it takes from you, only an owner can give back.")}
    </Notice>
  );
}
