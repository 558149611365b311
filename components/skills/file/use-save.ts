import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import { failureOf } from "@/components/api/failure";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import { isSaveKey } from "@/components/editor/save-key";
import { draftsOf } from "../drafts";
import { useWorkspace } from "../workspace";

/** Saves a file's draft over the text that it started from, or over the one with the digest given. Also on Ctrl/Cmd+S. */
export function useSave(path: string) {
  const { skillId, scope } = useWorkspace();
  const [trpc, client, queryClient] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const file = { skill_id: skillId, path };
  const { queryKey } = trpc.read_skill_file.queryOptions(file);
  const drafts = draftsOf(skillId);

  const save = useMutation({
    // A second save waits for the first, and starts from what that one saved.
    scope,
    async mutationFn(overSha256?: string) {
      const draft = drafts.all.get(path);
      if (!draft) return;
      const { text, base } = draft;
      const saved = await client.write_skill_file.mutate({
        ...file,
        content: text,
        expected_sha256: overSha256 ?? base.sha256,
      });
      await queryClient.cancelQueries({ queryKey });
      queryClient.setQueryData(queryKey, { ...saved, content: text, has_more: false });
      // What was typed meanwhile stays a draft.
      drafts.set(path, { text: drafts.all.get(path)?.text ?? base.text, base: { text, sha256: saved.sha256 } });
    },
    async onError(error) {
      // The file as it is now tells of the conflict.
      if (failureOf(error).details.reason === "stale_file") await queryClient.invalidateQueries();
      else toastFailure(error);
    },
  });

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!isSaveKey(event)) return;
    event.preventDefault();
    if (drafts.all.has(path)) save.mutate(undefined);
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
  return save;
}
