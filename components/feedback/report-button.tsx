"use client";

import { useMutation } from "@tanstack/react-query";
import { Flag } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { GrowingInput } from "@/components/ui/input";
import { reasons } from "./report-words";

export function ReportButton({ name }: { name: string }) {
  const t = useT();
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button icon={Flag} onClick={() => setIsOpen(true)}>
        {t("Report a problem")}
      </Button>
      {isOpen && <ReportDialog name={name} onClose={() => setIsOpen(false)} />}
    </>
  );
}

function ReportDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const t = useT();
  const report = useMutation(
    useTRPC().report_tool.mutationOptions({
      onSuccess({ status, warning }) {
        const isDismissed = status === "dismissed";
        toast(isDismissed ? t("Added to a report that an admin has dismissed.") : t("Reported to your admins."), {
          description: warning,
        });
        onClose();
      },
    }),
  );
  const errors = formErrorsOf(report.error, ["reason", "description"]);
  return (
    <FormDialog
      title={t("Report {name}", { name })}
      description={t("Your admins get it with your name and your latest calls of this tool.")}
      submitLabel={t("Report|verb")}
      pending={report.isPending}
      error={errors.general}
      onSubmit={(values) =>
        report.mutate({ tool_name: name, reason: values.text("reason"), description: values.text("description") })
      }
      onClose={onClose}
    >
      <FieldGroup legend={t("Reason")} error={errors.fields.reason}>
        {Object.entries(reasons).map(([value, { label, hint }]) => (
          <Choice key={value} type="radio" name="reason" value={value} required label={t(label)} hint={t(hint)} />
        ))}
      </FieldGroup>
      <Field
        label={t("Description")}
        optional
        hint={t("What you expected, and what happened.")}
        error={errors.fields.description}
      >
        <GrowingInput name="description" />
      </Field>
    </FormDialog>
  );
}
