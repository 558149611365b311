import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";

/** Why the viewer may not choose the model, or let internal tools into its prompts. */
export function useWhyNotSet(): string | undefined {
  const t = useT();
  return useViewer().may("analytics:ReadLogPayload")
    ? undefined
    : t("The model gets members' payloads, which your role may not read. Ask an owner.");
}
