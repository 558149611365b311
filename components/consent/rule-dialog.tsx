"use client";

import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { SelfBindingNotice } from "@/components/access/self-binding-notice";
import { describeSubject, organizationSubject, ownerOnlyReason, type Subject } from "@/components/access/subject";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import {
  useGroupSource,
  useMemberSource,
  useServiceSource,
  useToolSource,
  type OptionSource,
} from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { MultiPickerField } from "@/components/pickers/picker-fields";
import { useViewer } from "@/components/shell/viewer";
import { Choice } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Select } from "@/components/ui/input";
import { NameField } from "@/components/ui/name-field";
import { Segmented } from "@/components/ui/segmented";
import { conditionOf, draftOf } from "./condition-drafts";
import { ConditionFields } from "./condition-fields";
import { demandLabels, describeMinutes, subjectOf, type Rule } from "./rule-words";

interface RuleDialogProps {
  /** Without one, it creates a rule. */
  rule?: Rule;
  onSaved?: (id: string) => void;
  onClose: () => void;
}

const subjectKinds = (t: Translate) =>
  [
    { value: "organization", label: t("Everyone") },
    { value: "group", label: t("A group") },
    { value: "member", label: t("A member") },
  ] as const;

const reaches = (t: Translate) =>
  [
    { value: "tool", label: t("One tool") },
    { value: "writes", label: t("A service's writes") },
    { value: "all", label: t("A whole service") },
  ] as const;

const demandHints = {
  approval: msg("The call waits under Approvals. No key can approve it."),
  confirmation: msg("The agent is told to ask its user. Nothing proves that it did."),
};

const usualMinutes = [15, 60, 240, 1440, 4320, 10_080];

export function RuleDialog({ rule: current, onSaved, onClose }: RuleDialogProps) {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  // The version that the draft began from, though the rule may be refreshed behind it.
  const [rule] = useState(current);
  const [kind, setKind] = useState(rule?.subject_type ?? "organization");
  const [picked, setPicked] = useState(rule && subjectOf(rule));
  const [reach, setReach] = useState<"tool" | Rule["calls"]>(rule && !rule.tool_name ? rule.calls : "tool");
  const [toolName, setToolName] = useState(rule?.tool_name ?? undefined);
  const [service, setService] = useState(rule?.service);
  const [drafts, setDrafts] = useState(() => rule?.conditions.map(draftOf) ?? []);
  const [demand, setDemand] = useState(rule?.demand ?? "approval");
  const [isIncomplete, setIncomplete] = useState(false);

  const sources = { member: useMemberSource({}, (member) => ownerOnlyReason(t, me, member)), group: useGroupSource() };
  const [tools, services] = [useToolSource(), useServiceSource()];
  const toolFields =
    useQuery(trpc.list_condition_fields.queryOptions(toolName ? { tool_name: toolName } : skipToken)).data?.fields ??
    [];
  const onSuccess = ({ rule_id }: Rule) => {
    onClose();
    onSaved?.(rule_id);
  };
  const create = useMutation(trpc.create_consent_rule.mutationOptions({ onSuccess }));
  const replace = useMutation(trpc.replace_consent_rule.mutationOptions({ onSuccess }));
  const saving = rule ? replace : create;

  const subject: Subject | undefined =
    kind === "organization" ? organizationSubject(me) : picked?.type === kind ? picked : undefined;
  const target = reach === "tool" ? toolName : service;
  const conditionPaths = drafts.flatMap((_, at) =>
    ["field", "operator", "value"].map((part) => `conditions.${at}.${part}`),
  );
  const { fields, general } = formErrorsOf(saving.error, ["name", "approver_ids", ...conditionPaths]);

  function submit(values: FormValues) {
    setIncomplete(!subject || !target);
    if (!subject || !target) return;
    const isText = (name: string) => toolFields.some(({ field, is_text }) => field === name.trim() && is_text);
    const conditions = drafts.map((draft) => conditionOf(draft, isText(draft.field)));
    const input = {
      name: values.text("name"),
      ...(reach === "tool"
        ? { tool_name: target, conditions, calls: rule?.tool_name === target ? rule.calls : undefined }
        : { service: target, calls: reach }),
      demand,
      approver_ids: values.list("approver_ids"),
      allow_self_approval: values.isChecked("allow_self_approval"),
      expires_after_minutes: values.optionalNumber("expires_after_minutes"),
    };
    if (rule) replace.mutate({ ...input, rule_id: rule.rule_id, expected_version: rule.version });
    else create.mutate({ ...input, subject_id: subject.id });
  }

  return (
    <FormDialog
      title={rule ? t("Edit {name}", { name: rule.name }) : t("Create a consent rule")}
      description={
        rule
          ? t("For {whom}. A change voids the requests that are open under it.", {
              whom: describeSubject(t, subjectOf(rule)),
            })
          : t("It holds from the next call. Where several rules match, each must be satisfied.")
      }
      submitLabel={t("Save rule")}
      wide
      pending={saving.isPending}
      error={general}
      onSubmit={submit}
      onClose={onClose}
    >
      <NameField defaultValue={rule?.name} placeholder={t("Refunds over 100")} error={fields.name} />
      {!rule && (
        <FieldGroup
          legend={t("For")}
          error={
            isIncomplete && !subject ? t("Choose a {kind, select, group {group} other {member}}.", { kind }) : undefined
          }
        >
          <Segmented label={t("For")} value={kind} options={subjectKinds(t)} onChange={setKind} />
          {kind !== "organization" && (
            <Picker source={sources[kind]} onPick={({ id, name }) => setPicked({ type: kind, id, name })}>
              {subject?.name ?? t("Choose a {kind, select, group {group} other {member}}", { kind })}
            </Picker>
          )}
        </FieldGroup>
      )}
      <FieldGroup
        legend={t("Covers")}
        error={
          isIncomplete && !target ? t("Choose a {reach, select, tool {tool} other {service}}.", { reach }) : undefined
        }
      >
        <Segmented label={t("Covers")} value={reach} options={reaches(t)} onChange={setReach} />
        <Picker
          source={reach === "tool" ? tools : services}
          onPick={({ id }) => (reach === "tool" ? setToolName(id) : setService(id))}
        >
          {target ?? t("Choose a {reach, select, tool {tool} other {service}}", { reach })}
        </Picker>
      </FieldGroup>
      {reach === "tool" && toolName && (
        <ConditionFields drafts={drafts} toolFields={toolFields} errors={fields} onChange={setDrafts} />
      )}
      <FieldGroup legend={t("Demands")}>
        <FormRow>
          {(["approval", "confirmation"] as const).map((value) => (
            <Choice
              key={value}
              card
              type="radio"
              name="demand"
              label={t(demandLabels[value])}
              hint={t(demandHints[value])}
              checked={demand === value}
              onChange={() => setDemand(value)}
            />
          ))}
        </FormRow>
      </FieldGroup>
      {demand === "approval" && <ApproverFields rule={rule} error={fields.approver_ids} />}
      {subject && <SelfBindingNotice subject={subject} />}
    </FormDialog>
  );
}

function useApproverSource(): OptionSource {
  const sources = [useGroupSource(), useMemberSource({ kind: "person" })];
  return {
    noun: msg("people and groups"),
    async find(query) {
      const pages = await Promise.all(sources.map((source) => source.find(query)));
      return {
        options: pages.flatMap(({ options }) => options),
        total: pages.reduce((sum, { total }) => sum + total, 0),
      };
    },
  };
}

function ApproverFields({ rule, error }: { rule?: Rule; error?: string }) {
  const t = useT();
  const minutes = rule?.expires_after_minutes ?? 1440;
  return (
    <>
      <MultiPickerField
        label={t("Approvers")}
        name="approver_ids"
        source={useApproverSource()}
        prompt={t("Add an approver")}
        hint={t(
          "Any one of them decides, and sees the exact arguments. With none: owners, admins and whoever else has `approvals:Decide`.",
        )}
        initial={rule?.approvers.map(({ subject_id: id, subject_name: name }) => ({ id, name }))}
        error={error}
      />
      <Choice
        type="checkbox"
        name="allow_self_approval"
        label={t("Approvers may decide their own calls")}
        defaultChecked={rule?.allow_self_approval}
      />
      <Field label={t("Expires after")} hint={t("How long a call waits for its decision, and then for its run.")}>
        <Select name="expires_after_minutes" defaultValue={minutes} className="w-40">
          {[...new Set([...usualMinutes, minutes])]
            .sort((a, b) => a - b)
            .map((value) => (
              <option key={value} value={value}>
                {describeMinutes(t, value)}
              </option>
            ))}
        </Select>
      </Field>
    </>
  );
}
