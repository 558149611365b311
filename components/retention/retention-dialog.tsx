"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import {
  describePayloads,
  describeRecords,
  keepsEarlierPayloads,
  payloadDaysOf,
  type Retention,
} from "./retention-words";

const isShorter = (days: number | null, than: number | null) => (days ?? Infinity) < (than ?? Infinity);

const keepsLess = (wanted: Retention, today: Retention) =>
  isShorter(wanted.record_days, today.record_days) ||
  isShorter(payloadDaysOf(wanted), payloadDaysOf(today)) ||
  (today.stores_payloads && !wanted.stores_payloads);

/** A change that keeps less is first tried as a dry run, and saved by a second press once its cost is shown. */
export function RetentionDialog({ today, onClose }: { today: Retention; onClose: () => void }) {
  const t = useT();
  const { update_retention } = useTRPC();
  const [preview, setPreview] = useState<Outputs["update_retention"]>();
  const tryOut = useMutation(update_retention.mutationOptions({ meta: { skipRefresh: true }, onSuccess: setPreview }));
  const save = useMutation(update_retention.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(save.error ?? tryOut.error, ["record_days", "payload_days"]);

  function submit(values: FormValues) {
    const wanted = {
      record_days: values.optionalNumber("record_days") ?? null,
      payload_days: values.optionalNumber("payload_days") ?? null,
      stores_payloads: values.isChecked("stores_payloads"),
    };
    // The form may have been edited while the dry run was on its way.
    const isPreviewed = Object.entries(wanted).every(([name, value]) => preview?.[name as keyof Retention] === value);
    if (isPreviewed) save.mutate(wanted);
    else if (keepsLess(wanted, today)) tryOut.mutate({ ...wanted, dry_run: true });
    // Only what was edited, since another owner may have lengthened the rest after this page was loaded.
    else
      save.mutate(
        Object.fromEntries(Object.entries(wanted).filter(([name, value]) => today[name as keyof Retention] !== value)),
      );
  }

  const onChange = () => setPreview(undefined);
  const [payloadDays, setPayloadDays] = useState(String(today.payload_days ?? ""));
  function changePayloadDays(text: string) {
    setPayloadDays(text);
    onChange();
  }
  const days = { type: "number", min: 1, max: 3650, onChange };
  return (
    <FormDialog
      title={t("Log retention")}
      description={t("A record says who called what and how it ended. A payload is the call's arguments and result.")}
      submitLabel={preview ? t("Confirm and save") : t("Save")}
      destructive={preview !== undefined}
      pending={tryOut.isPending || save.isPending}
      error={general}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field
        label={t("Days to keep records")}
        hint={t("Leave it empty to keep them for good.")}
        error={fields.record_days}
      >
        <Input name="record_days" defaultValue={today.record_days ?? ""} {...days} />
      </Field>
      <Field
        label={t("Days to keep payloads")}
        hint={t("Leave it empty to keep them as long as their records.")}
        error={fields.payload_days}
      >
        <Input
          name="payload_days"
          {...days}
          value={payloadDays}
          onChange={({ target }) => changePayloadDays(target.value)}
        />
      </Field>
      <Choice
        type="checkbox"
        name="stores_payloads"
        label={t("Store the payloads of new calls")}
        hint={t(
          "Without them, agents can't fetch the rest of a cut result, a repeated request_id gets no answer, and policies can't be replayed.",
        )}
        defaultChecked={today.stores_payloads}
        onChange={onChange}
      />
      {preview && (
        <Notice
          tone="warning"
          title={describeLoss(t, preview.deletes)}
          action={
            keepsEarlierPayloads(preview) && (
              <Button onClick={() => changePayloadDays("1")}>{t("Keep earlier payloads for only a day")}</Button>
            )
          }
        >
          {`${describeRecords(t, preview)} ${describePayloads(t, preview)} ${t("What is deleted can't be brought back.")}`}
        </Notice>
      )}
    </FormDialog>
  );
}

function describeLoss(t: Translate, { records, payloads }: Outputs["update_retention"]["deletes"]): string {
  if (records > 0 && payloads > 0)
    return t(
      "This deletes {records, plural, one {# record} other {# records}} and the payloads of {payloads, plural, one {# more call} other {# more calls}} now.",
      { records, payloads },
    );
  if (records > 0) return t("This deletes {records, plural, one {# record} other {# records}} now.", { records });
  if (payloads > 0)
    return t("This deletes the payloads of {payloads, plural, one {# call} other {# calls}} now.", { payloads });
  return t("Nothing is old enough to be deleted now.");
}
