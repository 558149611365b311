"use client";

import { useMutation } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { failureOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { IconButton } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { TextLink } from "@/components/ui/text-link";
import { editorHref } from "./policy-params";
import type { Rule, ToolPolicies } from "./policy-types";
import { describePolicy } from "./policy-words";

export function SavedPolicies({ saved, onEdit }: { saved: ToolPolicies; onEdit: (rule: Rule) => void }) {
  const t = useT();
  const mayManage = useViewer().may("tool-permissions:ManageOthers");
  const [removing, setRemoving] = useState<Rule[]>();
  const { policies, from_above, tool_name } = saved;
  if (policies.length + from_above.length === 0)
    return (
      <p className="rounded-lg border p-3 text-muted">{t("None yet: any arguments that the tool takes go through.")}</p>
    );

  const ofSameKind = (rule: Rule) =>
    policies.filter((one) => one.field_name === rule.field_name && one.policy_type === rule.policy_type);
  return (
    <>
      <ul aria-label={t("Saved policies")} className="divide-y rounded-lg border">
        {policies.map((rule, index) => (
          <PolicyRow key={index} rule={rule}>
            <IconButton
              icon={Pencil}
              label={t("Edit {name}", { name: nameOf(t, rule) })}
              onClick={() => onEdit(rule)}
            />
            {mayManage && (
              <IconButton
                icon={Trash2}
                label={t("Remove {name}", { name: nameOf(t, rule) })}
                onClick={() => setRemoving(ofSameKind(rule))}
              />
            )}
          </PolicyRow>
        ))}
        {from_above.map((rule, index) => (
          <PolicyRow key={index} rule={rule}>
            <TextLink
              href={editorHref({ subject: rule.subject_id, tool: tool_name })}
              className="max-w-40 truncate px-1.5 text-xs text-muted"
            >
              {rule.subject_type === "organization"
                ? t("From the organization")
                : t("From {name}|subject", { name: rule.subject_name })}
            </TextLink>
          </PolicyRow>
        ))}
      </ul>
      {removing && <RemoveDialog saved={saved} rules={removing} onClose={() => setRemoving(undefined)} />}
    </>
  );
}

const nameOf = (t: Translate, rule: Rule) => `${rule.field_name}: ${describePolicy(t, rule)}`;

function PolicyRow({ rule, children }: { rule: ToolPolicies["policies"][number]; children: ReactNode }) {
  const t = useT();
  return (
    <li className="flex min-h-10 items-center gap-1 py-1.5 pr-1.5 pl-3">
      <div className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-3 wrap-anywhere">
        <code className="min-w-16 text-xs font-medium">{rule.field_name}</code>
        <span className="line-clamp-3">{describePolicy(t, rule)}</span>
        {!rule.in_effect && <Badge tone="warning">{t("Overridden")}</Badge>}
      </div>
      {children}
    </li>
  );
}

function RemoveDialog({ saved, rules, onClose }: { saved: ToolPolicies; rules: Rule[]; onClose: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const remove = useMutation(trpc.delete_tool_parameter_policy.mutationOptions({ onSuccess: onClose }));
  const { field_name, policy_type } = rules[0] as Rule;
  const { subject_id: target_user_id, subject_name, tool_name } = saved;
  const policies = rules
    .map((rule) => t("“{policy}”", { policy: describePolicy(t, rule) }))
    .reduce((earlier, next) => t("{earlier} and {next}", { earlier, next }));
  const expected = rules.map(({ policy_value }) => policy_value);
  return (
    <ConfirmDialog
      title={t("Remove this policy on {fieldName}?", { fieldName: field_name })}
      consequence={t("{policies} {count, plural, one {stops} other {stop}} applying to {name} from the next call.", {
        policies,
        count: rules.length,
        name: subject_name,
      })}
      confirmLabel={t("Remove")}
      pending={remove.isPending}
      error={remove.error ? failureOf(remove.error).message : undefined}
      onConfirm={() => remove.mutate({ target_user_id, tool_name, field_name, policy_type, expected })}
      onClose={onClose}
    />
  );
}
