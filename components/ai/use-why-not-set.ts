import { useViewer } from "@/components/shell/viewer";

/** Why the viewer may not choose the model, or let internal tools into its prompts. */
export function useWhyNotSet(): string | undefined {
  return useViewer().may("analytics:ReadLogPayload")
    ? undefined
    : "The model gets members' payloads, which your role may not read. Ask an owner.";
}
