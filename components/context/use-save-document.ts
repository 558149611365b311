import { useMutation } from "@tanstack/react-query";
import { useTRPCClient } from "@/components/api/trpc";
import type { ContextDocument } from "./context-params";

type Text = Pick<ContextDocument, "layer" | "name" | "content" | "version">;

/** `version` is the one that the text replaces, or 0 for a new document. */
export function useSaveDocument(onSaved: (saved: Text) => void) {
  const client = useTRPCClient();
  return useMutation({
    mutationFn({ layer, name, content, version }: Text) {
      const input = { document: name, content, expected_version: version };
      return layer === "organization"
        ? client.update_organization_context.mutate(input)
        : client.update_context.mutate({ ...input, mode: "replace" });
    },
    onSuccess: ({ document, version }, text) => onSaved({ ...text, name: document, version }),
  });
}
