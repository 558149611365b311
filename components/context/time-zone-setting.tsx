"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { browserZone, TimeZoneInput } from "@/components/ui/time-zone-input";

export function TimeZoneSetting({ timeZone }: { timeZone: string | null }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <SettingList>
      <SettingRow
        title="Your time zone"
        description={timeZone ?? "Not set. An agent needs it to know what “tomorrow at 9” means."}
      >
        <Button onClick={() => setOpen(true)}>Set time zone</Button>
      </SettingRow>
      {isOpen && <TimeZoneDialog timeZone={timeZone} onClose={() => setOpen(false)} />}
    </SettingList>
  );
}

function TimeZoneDialog({ timeZone, onClose }: { timeZone: string | null; onClose: () => void }) {
  const save = useMutation(useTRPC().set_time_zone.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(save.error, ["time_zone"]);
  return (
    <FormDialog
      title="Your time zone"
      description="Your agents get it with your context."
      submitLabel="Save"
      pending={save.isPending}
      error={general}
      onSubmit={(values) => save.mutate({ time_zone: values.optionalText("time_zone") ?? null })}
      onClose={onClose}
    >
      <Field
        label="Time zone"
        hint={`This browser is in ${browserZone()}. Leave it empty to give none.`}
        error={fields.time_zone}
      >
        <TimeZoneInput name="time_zone" defaultValue={timeZone ?? browserZone()} />
      </Field>
    </FormDialog>
  );
}
