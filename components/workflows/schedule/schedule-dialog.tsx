"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { ArgumentDialog } from "@/components/tools/argument-dialog";
import { Field } from "@/components/ui/field";
import { FormRow } from "@/components/ui/form";
import { Input, Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { browserZone, TimeZoneInput } from "@/components/ui/time-zone-input";
import { useDebounced } from "@/components/ui/use-debounced";
import { inputSchemaOf } from "../input-schema";
import type { Workflow } from "../workflow-params";
import { NextRuns, Waits } from "./upcoming";

const presets = [
  { label: msg("Every weekday at 09:00"), cron: "0 9 * * 1-5" },
  { label: msg("Every 15 minutes"), cron: "*/15 * * * *" },
  { label: msg("Every hour"), cron: "0 * * * *" },
  { label: msg("Every day at 09:00"), cron: "0 9 * * *" },
  { label: msg("Every Monday at 09:00"), cron: "0 9 * * 1" },
  { label: msg("On the 1st of each month at 09:00"), cron: "0 9 1 * *" },
] as const;

export function ScheduleDialog({ workflow, onClose }: { workflow: Workflow; onClose: () => void }) {
  const t = useT();
  const { workflow_id, schedule } = workflow;
  const trpc = useTRPC();
  const [cron, setCron] = useState<string>(workflow.schedule_cron ?? presets[0].cron);
  const [zone, setZone] = useState(() => (schedule ? workflow.schedule_timezone : browserZone()));
  const timing = { cron: useDebounced(cron), timezone: useDebounced(zone.trim()) };
  const preview = useQuery(
    trpc.preview_schedule.queryOptions({ ...timing, workflow_id }, { placeholderData: keepPreviousData }),
  );
  const problems = formErrorsOf(preview.error, ["cron", "timezone"]);
  const save = useMutation(trpc.update_workflow.mutationOptions({ onSuccess: onClose }));
  return (
    <ArgumentDialog
      title={schedule ? t("Edit the schedule") : t("Schedule this workflow")}
      description={t("Its runs have your rights and use your connections, also while you are away.")}
      submitLabel={workflow.schedule_state === "active" ? t("Save schedule") : t("Save and turn on")}
      noun="inputs"
      schema={inputSchemaOf(t, workflow)}
      initial={workflow.schedule_inputs}
      under="schedule_inputs."
      pending={save.isPending}
      error={save.error}
      onSubmit={(inputs) =>
        save.mutate({
          ...{ workflow_id, expected_version: workflow.version },
          ...{ schedule_cron: cron, schedule_timezone: zone.trim(), schedule_enabled: true, schedule_inputs: inputs },
        })
      }
      onClose={onClose}
    >
      <Field label={t("Repeats")}>
        <Select
          value={presets.find((preset) => preset.cron === cron)?.cron ?? ""}
          onChange={({ target }) => setCron(target.value)}
        >
          {presets.map((preset) => (
            <option key={preset.cron} value={preset.cron}>
              {t(preset.label)}
            </option>
          ))}
          <option value="" disabled>
            {t("As the cron expression says")}
          </option>
        </Select>
      </Field>
      <FormRow>
        <Field
          label={t("Cron expression")}
          hint={t("Minute, hour, day, month and weekday.")}
          error={problems.fields.cron}
        >
          <Input required value={cron} onChange={({ target }) => setCron(target.value)} className="font-mono text-xs" />
        </Field>
        <Field label={t("Time zone")} error={problems.fields.timezone}>
          <TimeZoneInput required value={zone} onChange={({ target }) => setZone(target.value)} />
        </Field>
      </FormRow>
      {problems.general && <Notice tone="danger">{problems.general}</Notice>}
      {preview.data && (
        <div className="flex flex-col gap-2">
          <p role="status">{t.schedule(preview.data)}</p>
          <NextRuns times={preview.data.next_runs} timeZone={preview.data.timezone} />
          <Waits waits={preview.data.waits ?? []} />
          {preview.data.warnings?.map((warning) => (
            <Notice key={warning} tone="warning">
              {warning}
            </Notice>
          ))}
        </div>
      )}
      {schedule?.consented && <Notice tone="info">{t("A change voids your consent. You can give it again.")}</Notice>}
    </ArgumentDialog>
  );
}
