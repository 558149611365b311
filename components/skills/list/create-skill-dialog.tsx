"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input, Textarea } from "@/components/ui/input";
import { NameField } from "@/components/ui/name-field";

export function CreateSkillDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const router = useRouter();
  const create = useMutation(
    useTRPC().create_skill.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess: ({ skill_id }) => router.replace(`/skills/${skill_id}`),
    }),
  );
  const { fields, general } = formErrorsOf(create.error, ["name", "description", "body"]);
  return (
    <FormDialog
      wide
      title={t("Create a skill")}
      description={t("It opens in the editor, and stays private until you share it.")}
      submitLabel={t("Create skill")}
      pending={create.isPending || create.isSuccess}
      error={general}
      onSubmit={(values) => {
        const name = values.text("name");
        create.mutate({
          name,
          description: values.text("description"),
          body: `${values.text("body") || `# ${name}`}\n`,
        });
      }}
      onClose={onClose}
    >
      <NameField placeholder={t("Weekly report")} error={fields.name} />
      <Field
        label={t("Summary")}
        hint={t("What it does and when to use it. Agents choose a skill by this.")}
        error={fields.description}
      >
        <Input
          name="description"
          required
          maxLength={1024}
          placeholder={t("Write the weekly report. Use on Fridays.")}
        />
      </Field>
      <Field
        label={t("Instructions")}
        optional
        hint={t("Markdown. You can also write them in the editor.")}
        error={fields.body}
      >
        <Textarea name="body" rows={6} />
      </Field>
    </FormDialog>
  );
}
