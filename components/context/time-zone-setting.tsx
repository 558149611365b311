"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { browserZone, TimeZoneInput } from "@/components/ui/time-zone-input";

export function TimeZoneSetting({ timeZone }: { timeZone: string | null }) {
  const t = useT();
  const [isOpen, setOpen] = useState(false);
  return (
    <SettingList>
      <SettingRow
        title={t("Your time zone")}
        description={timeZone ?? t("Not set. An agent needs it to know what “tomorrow at 9” means.")}
      >
        <Button onClick={() => setOpen(true)}>{t("Set time zone")}</Button>
      </SettingRow>
      {isOpen && <TimeZoneDialog timeZone={timeZone} onClose={() => setOpen(false)} />}
    </SettingList>
  );
}

function TimeZoneDialog({ timeZone, onClose }: { timeZone: string | null; onClose: () => void }) {
  const t = useT();
  const save = useMutation(useTRPC().set_time_zone.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(save.error, ["time_zone"]);
  return (
    <FormDialog
      title={t("Your time zone")}
      description={t("Your agents get it with your context.")}
      submitLabel={t("Save")}
      pending={save.isPending}
      error={general}
      onSubmit={(values) => save.mutate({ time_zone: values.optionalText("time_zone") ?? null })}
      onClose={onClose}
    >
      <Field
        label={t("Time zone")}
        hint={t("This browser is in {zone}. Leave it empty to give none.", { zone: browserZone() })}
        error={fields.time_zone}
      >
        <TimeZoneInput name="time_zone" defaultValue={timeZone ?? browserZone()} />
      </Field>
    </FormDialog>
  );
}
