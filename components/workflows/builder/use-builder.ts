import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useMemo, useState } from "react";
import { toast } from "sonner";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { stringifyJson } from "@/server/platform/json";
import { workflowHref, type Workflow } from "../workflow-params";
import { readDefinition } from "./definition-json";
import { isSame, normalized, toDefinition, toDraft, withRenamesWired, type Definition, type Draft } from "./draft";
import { issuesOf, type Refusal } from "./refusal";

interface Readable {
  sent: Draft;
  definition: Definition;
}

const warningMs = 15_000;
const blank: Definition = { name: "" };

/** The draft, in the form or as JSON, and its way to the server. `saved` follows what the server has. */
export function useBuilder(saved: Workflow | undefined, start: Definition = saved ?? blank) {
  const t = useT();
  const [trpc, client, queryClient, router] = [useTRPC(), useTRPCClient(), useQueryClient(), useRouter()];
  const [base, setBase] = useState(() => normalized(saved ?? blank));
  const [draft, setDraft] = useState(() => toDraft(start));
  const [json, setJson] = useState<{ text: string; problem?: string }>();
  const [refusal, setRefusal] = useState<Refusal>();

  // A mere look at the JSON keeps what only the draft holds, such as the other mode.
  const draftOfJson = (definition: Definition) =>
    isSame(normalized(definition), toDefinition(draft)) ? draft : toDraft(definition);
  const fromJson = json && readDefinition(t, json.text);
  const typed = fromJson && "definition" in fromJson ? draftOfJson(fromJson.definition) : undefined;
  const mine = json ? typed && toDefinition(typed) : toDefinition(draft);
  const theirs = useMemo(() => saved && normalized(saved), [saved]);

  const save = useMutation({
    meta: { skipRefresh: true },
    async mutationFn(asked: Readable & { over: Definition }) {
      const { definition, over } = asked;
      if (!saved) return client.create_workflow.mutate(definition);
      const { workflow_id } = saved;
      // Read anew, since its version also moves with its schedule, which is no conflict.
      const now = await queryClient.query(trpc.get_workflow.queryOptions({ workflow_id }, { staleTime: 0 }));
      if (!isSame(normalized(now), over)) return undefined;
      return client.update_workflow.mutate({ ...definition, workflow_id, expected_version: now.version });
    },
    onSuccess(workflow) {
      // The conflict is shown at the top.
      if (!workflow) {
        scrollTo({ top: 0 });
        return;
      }
      const { workflow_id, warnings } = workflow;
      queryClient.setQueryData(trpc.get_workflow.queryKey({ workflow_id }), workflow);
      for (const warning of warnings) toast.warning(warning.replaceAll("`", ""), { duration: warningMs });
      router.push(workflowHref(workflow_id));
    },
    onError: (error, { sent }) => setRefusal({ sent, issues: issuesOf(error) }),
  });
  const isSaved = save.data !== undefined;

  /** Shows why, if what is typed can't be read. */
  function read(): Readable | undefined {
    if (json && fromJson && "problem" in fromJson) {
      setJson({ ...json, problem: fromJson.problem });
      return undefined;
    }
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
    switchView: () => {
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
