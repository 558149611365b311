"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { endpointFieldNames, EndpointFields, endpointInput } from "@/components/models/endpoint-fields";
import { useViewer } from "@/components/shell/viewer";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";

export const whatIsSent = msg(
  "The endpoint is sent each tool's service, name and description, and the text of each search with secrets masked. It never gets a call's arguments or results, or who searched.",
);

interface MeaningDialogProps {
  saved: Outputs["get_embeddings"]["endpoint"];
  onClose: () => void;
}

export function MeaningDialog({ saved, onClose }: MeaningDialogProps) {
  const t = useT();
  const { me } = useViewer();
  const save = useMutation(useTRPC().set_embeddings.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(save.error, [...endpointFieldNames, "dimensions"]);
  return (
    <FormDialog
      title={t("Embeddings endpoint")}
      description={t(whatIsSent)}
      submitLabel={t("Test and save")}
      wide
      pending={save.isPending}
      error={general}
      onSubmit={(values) =>
        save.mutate({ ...endpointInput(values, me.is_operator), dimensions: values.optionalNumber("dimensions") })
      }
      onClose={onClose}
    >
      <EndpointFields saved={saved} exampleModel="text-embedding-3-small" errors={fields} />
      <Field
        label={t("Dimensions")}
        optional
        hint={t("For a model that can shorten its vectors.")}
        error={fields.dimensions}
      >
        <Input name="dimensions" type="number" min={1} defaultValue={saved?.dimensions ?? undefined} />
      </Field>
    </FormDialog>
  );
}
