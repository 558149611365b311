import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { toast } from "sonner";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import { stringifyJson } from "@/server/platform/json";
import { workflowHref, type Workflow } from "../workflow-params";
import { readDefinition } from "./definition-json";
import { isSame, normalized, toDefinition, toDraft, withRenamesWired, type Definition, type Draft } from "./draft";
import { issuesOf, type Refusal } from "./refusal";

const blank: Definition = { name: "" };

/** The draft, in the form or as JSON, and its way to the server. `saved` follows what the server has. */
export function useBuilder(saved: Workflow | undefined, start: Definition = saved ?? blank) {
  const [trpc, client, queryClient, router] = [useTRPC(), useTRPCClient(), useQueryClient(), useRouter()];
  const [base, setBase] = useState(() => normalized(saved ?? blank));
  const [draft, setDraft] = useState(() => toDraft(start));
  const [json, setJson] = useState<{ text: string; problem?: string }>();
  const [refusal, setRefusal] = useState<Refusal>();

  const fromJson = json && readDefinition(json.text);
  const typed = fromJson && ("definition" in fromJson ? toDraft(fromJson.definition) : undefined);
  const mine = json ? typed && toDefinition(typed) : toDefinition(draft);
  const theirs = saved && normalized(saved);

  const save = useMutation({
    meta: { skipRefresh: true },
    async mutationFn({ definition, over }: { sent: Draft; definition: Definition; over: Definition }) {
      if (!saved) return client.create_workflow.mutate(definition);
      const { workflow_id } = saved;
      // Read anew, since its version also moves with its schedule, which is no conflict.
      const now = await queryClient.query(trpc.get_workflow.queryOptions({ workflow_id }, { staleTime: 0 }));
      if (!isSame(normalized(now), over)) return undefined;
      return client.update_workflow.mutate({ ...definition, workflow_id, expected_version: now.version });
    },
    onSuccess(workflow) {
      if (!workflow) return void toast.error("Not saved: the workflow has changed. Choose what to keep.");
      const { workflow_id, warnings } = workflow;
      queryClient.setQueryData(trpc.get_workflow.queryKey({ workflow_id }), workflow);
      if (warnings.length === 0) toast(`Saved ${workflow.name}.`);
      else
        toast.warning(`Saved ${workflow.name}.`, {
          description: warnings.join(" ").replaceAll("`", ""),
          duration: 15_000,
        });
      router.push(workflowHref(workflow_id));
    },
    onError: (error, { sent }) => setRefusal({ sent, issues: issuesOf(error) }),
  });
  const isSaved = save.data !== undefined;

  /** Shows why, if what is typed can't be read. */
  function read(): { sent: Draft; definition: Definition } | undefined {
    if (json && fromJson && "problem" in fromJson) return void setJson({ ...json, problem: fromJson.problem });
    const sent = typed ?? withRenamesWired(draft);
    setDraft(sent);
    setRefusal(mine ? undefined : { sent, issues: [] });
    return mine && { sent, definition: mine };
  }

  function submit(over = base) {
    const ready = save.isPending || isSaved ? undefined : read();
    if (ready) save.mutate({ ...ready, over });
  }

  return {
    ...{ draft, setDraft, json, refusal, submit },
    isSaving: save.isPending || isSaved,
    isUnsaved: !isSaved && !isSame(mine, base),
    setJsonText: (text: string) => setJson({ text }),
    switchView() {
      const ready = read();
      if (ready) setJson(json ? undefined : { text: stringifyJson(ready.definition, 2) });
    },
    conflict: theirs &&
      !isSaved &&
      !isSame(theirs, base) && {
        ...{ base, mine, theirs },
        onOverwrite: () => submit(theirs),
        onContinue(from: Definition) {
          setBase(theirs);
          setDraft(toDraft(from));
          setJson(json && { text: stringifyJson(from, 2) });
          setRefusal(undefined);
        },
      },
  };
}
