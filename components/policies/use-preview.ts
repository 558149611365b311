import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useDebounced } from "@/components/ui/use-debounced";
import { parseJson, stringifyJson } from "@/server/platform/json";
import type { PolicyDraft, PolicyTarget } from "./policy-types";

/** Follows the drafts, and any arguments to try, once the typing pauses. */
export function usePreview(target: PolicyTarget, drafts: PolicyDraft[], triedText = "") {
  const trpc = useTRPC();
  const policies = parseJson(useDebounced(stringifyJson(drafts))) as PolicyDraft[];
  const tried = useDebounced(triedText).trim();
  const input = { ...target, policies, ...(tried && { arguments: tried }) };
  return useQuery(trpc.preview_parameter_policies.queryOptions(input, { placeholderData: keepPreviousData }));
}
