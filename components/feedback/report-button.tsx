"use client";

import { useMutation } from "@tanstack/react-query";
import { Flag } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { GrowingInput } from "@/components/ui/input";
import { reasons } from "./report-words";

export function ReportButton({ name }: { name: string }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button icon={Flag} onClick={() => setIsOpen(true)}>
        Report a problem
      </Button>
      {isOpen && <ReportDialog name={name} onClose={() => setIsOpen(false)} />}
    </>
  );
}

function ReportDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const report = useMutation(
    useTRPC().report_tool.mutationOptions({
      onSuccess({ status, warning }) {
        const isDismissed = status === "dismissed";
        toast(isDismissed ? "Added to a report that an admin has dismissed." : "Reported to your admins.", {
          description: warning,
        });
        onClose();
      },
    }),
  );
  const errors = formErrorsOf(report.error, ["reason", "description"]);
  return (
    <FormDialog
      title={`Report ${name}`}
      description="Your admins get it with your name and your latest calls of this tool."
      submitLabel="Report"
      pending={report.isPending}
      error={errors.general}
      onSubmit={(values) =>
        report.mutate({ tool_name: name, reason: values.text("reason"), description: values.text("description") })
      }
      onClose={onClose}
    >
      <FieldGroup legend="Reason" error={errors.fields.reason}>
        {Object.entries(reasons).map(([value, words]) => (
          <Choice key={value} type="radio" name="reason" value={value} required {...words} />
        ))}
      </FieldGroup>
      <Field
        label="Description"
        optional
        hint="What you expected, and what happened."
        error={errors.fields.description}
      >
        <GrowingInput name="description" />
      </Field>
    </FormDialog>
  );
}
