"use client";

import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Inputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { toNamePart } from "@/components/services/service-labels";
import { Button } from "@/components/ui/button";
import { Choice, ChoiceList } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input, Textarea } from "@/components/ui/input";
import { isJsonObject, type JsonObject } from "@/server/platform/json";
import { toolHref } from "./tool-params";

type PlainRequest = NonNullable<Inputs["promote_request"]["request"]>;

/** For a call of a plain API's generic tool that worked. */
export function PromoteButton({ service, args }: { service: string; args: JsonObject }) {
  const t = useT();
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={Plus} className="self-start" onClick={() => setOpen(true)}>
        {t("Save as a tool")}
      </Button>
      {isOpen && <PromoteDialog service={service} request={args as PlainRequest} onClose={() => setOpen(false)} />}
    </>
  );
}

function PromoteDialog({ service, request, onClose }: { service: string; request: PlainRequest; onClose: () => void }) {
  const t = useT();
  const router = useRouter();
  const [name, setName] = useState("");
  const promote = useMutation(
    useTRPC().promote_request.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess: (tool) => router.push(toolHref(tool.name)),
    }),
  );
  const { fields, general } = formErrorsOf(promote.error, ["name", "description", "path_template"]);
  const candidates = (["query", "body"] as const).flatMap((place) => {
    const values = request[place];
    return Object.keys(isJsonObject(values) ? values : {}).map((field) => ({ in: place, name: field }));
  });
  return (
    <FormDialog
      title={t("Save as a tool")}
      description={t(
        "A named tool for this {method} request. It has its own rules, and the service's access policy doesn't bind it.",
        { method: request.method },
      )}
      submitLabel={t("Save tool")}
      wide
      pending={promote.isPending || promote.isSuccess}
      error={general}
      onClose={onClose}
      onSubmit={(values) =>
        promote.mutate({
          ...{ service, name, request },
          description: values.optionalText("description"),
          path_template: values.text("path_template"),
          arguments: candidates.filter((_, index) => values.isChecked(`argument ${index}`)),
        })
      }
    >
      <Field
        label={t("Name")}
        hint={t("The tool will be `{name}`.", { name: `${service}_${name || "get_order"}` })}
        error={fields.name}
      >
        <Input required value={name} onChange={(event) => setName(toNamePart(event.target.value))} />
      </Field>
      <Field label={t("Description")} optional hint={t("Agents find the tool by it.")} error={fields.description}>
        <Textarea name="description" rows={2} />
      </Field>
      <Field
        label={t("Path")}
        hint={t("Put a placeholder where callers give a value, as in `{example}`.", { example: "/orders/{order_id}" })}
        error={fields.path_template}
      >
        <Input name="path_template" required defaultValue={request.path} className="font-mono text-xs" />
      </Field>
      {candidates.length > 0 && (
        <FieldGroup legend={t("What else callers give")}>
          <ChoiceList>
            {candidates.map((one, index) => (
              <Choice key={index} type="checkbox" name={`argument ${index}`} label={`${one.name} (${one.in})`} />
            ))}
          </ChoiceList>
          <p className="text-xs text-muted">{t("The rest is always sent as in this call.")}</p>
        </FieldGroup>
      )}
    </FormDialog>
  );
}
