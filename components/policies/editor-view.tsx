"use client";

import { useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { PolicyEditor } from "./policy-editor";
import { editorParams } from "./policy-params";
import type { ToolPolicies } from "./policy-types";
import { SubjectPicker, ToolPicker } from "./target-pickers";

function describeSubject(t: Translate, { subject_type, subject_name: name }: ToolPolicies): string {
  return {
    member: t("What {name} may send to this tool.", { name }),
    group: t("What the group {name} may send to this tool.", { name }),
    organization: t("What everyone in {name} may send to this tool.", { name }),
  }[subject_type];
}

export function EditorView() {
  const t = useT();
  const trpc = useTRPC();
  const [{ subject, tool }, setParams] = useQueryStates(editorParams);
  const parent = { href: "/policies", label: t("Parameter policies") };
  const enabled = subject !== "" && tool !== "";
  const saved = useQuery(
    trpc.get_tool_parameter_policy.queryOptions({ target_user_id: subject, tool_name: tool }, { enabled }),
  );
  const fields = useQuery(trpc.list_policy_fields.queryOptions({ tool_name: tool }, { enabled }));

  if (!enabled) {
    return (
      <Page
        title={t("Create a policy")}
        parent={parent}
        description={t("Limit or set what goes into a tool's arguments.")}
      >
        <div className="max-w-2xl">
          {subject ? (
            <ToolPicker onPick={(picked) => void setParams({ tool: picked })} />
          ) : (
            <SubjectPicker onPick={(picked) => void setParams({ subject: picked })} />
          )}
        </div>
      </Page>
    );
  }
  return (
    <Page
      title={tool}
      parent={parent}
      description={saved.data && describeSubject(t, saved.data)}
      actions={
        <>
          <Button onClick={() => void setParams({ subject: null })}>{t("Choose someone else")}</Button>
          <Button onClick={() => void setParams({ tool: null, field: null, type: null })}>{t("Another tool")}</Button>
        </>
      }
    >
      <UnreadableParams params={editorParams} />
      <QueryView query={saved} errorAction={<Button onClick={() => void setParams(null)}>{t("Choose again")}</Button>}>
        {(policies) => (
          <QueryView query={fields}>
            {(listed) => <PolicyEditor key={`${subject} ${tool}`} saved={policies} listed={listed} />}
          </QueryView>
        )}
      </QueryView>
    </Page>
  );
}
