"use client";

import { useState, type MouseEvent } from "react";
import { flushSync } from "react-dom";
import { failureOf, formErrorsOf } from "@/components/api/failure";
import type { Inputs } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Field, FieldGroup } from "@/components/ui/field";
import { Form, FormRow, type FormValues } from "@/components/ui/form";
import { Input } from "@/components/ui/input";
import { AddServiceRefusal } from "./add-service-refusal";
import { CredentialFields, readCredential } from "./credential-fields";
import { defaultAccessLabels } from "./service-labels";
import { readSource, SourceFields } from "./source-fields";

interface AddServiceFormProps {
  hidden: boolean;
  pending: boolean;
  error: unknown;
  onSubmit: (input: Inputs["add_service"]) => void;
}

// The form is taller than a small screen, and Enter submits it from the top.
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

export function AddServiceForm({ hidden, pending, error, onSubmit }: AddServiceFormProps) {
  const [name, setName] = useState("");
  const [allowsPrivateNetwork, setAllowsPrivateNetwork] = useState(false);
  const { fields, general } = formErrorsOf(error, ["name", "url", "spec", "spec_url", "auth"]);

  async function submit(values: FormValues) {
    onSubmit({
      ...(await readSource(values)),
      name: values.text("name"),
      auth: readCredential(values),
      default_access: values.text("default_access") === "everyone" ? "everyone" : "admins",
      allow_private_network: values.isChecked("allow_private_network"),
    });
  }

  // The offers are not submit buttons, or Enter in any field would accept them.
  function resubmitAfter(event: MouseEvent<HTMLButtonElement>, change: () => void) {
    const { form } = event.currentTarget;
    flushSync(change);
    form?.requestSubmit();
  }

  return (
    <Form hidden={hidden} onSubmit={(values) => void submit(values)}>
      <Field
        label="Name"
        hint={`Starts the name of each tool, as in \`${name || "wiki"}_search\`.`}
        error={fields.name}
      >
        <Input
          name="name"
          required
          value={name}
          onChange={(event) => setName(event.target.value.toLowerCase().replace(/[\s-]/g, "_"))}
        />
      </Field>
      <SourceFields errors={fields} />
      {allowsPrivateNetwork && (
        <Choice
          type="checkbox"
          name="allow_private_network"
          checked
          onChange={() => setAllowsPrivateNetwork(false)}
          label="Allow this service on a private network"
        />
      )}
      <CredentialFields error={fields.auth} />
      <FieldGroup legend="Who may use it">
        <FormRow>
          <Choice
            card
            type="radio"
            name="default_access"
            value="admins"
            defaultChecked
            label={defaultAccessLabels.admins}
            hint="And those you grant it to."
          />
          <Choice
            card
            type="radio"
            name="default_access"
            value="everyone"
            label={defaultAccessLabels.everyone}
            hint="Every person and agent here."
          />
        </FormRow>
      </FieldGroup>
      {general && (
        <div ref={reveal}>
          <AddServiceRefusal
            failure={failureOf(error)}
            onAllowPrivateNetwork={(event) => resubmitAfter(event, () => setAllowsPrivateNetwork(true))}
            onUseName={(event, suggested) => resubmitAfter(event, () => setName(suggested))}
          />
        </div>
      )}
      <DialogActions>
        <DialogCancel />
        <Button type="submit" variant="primary" pending={pending}>
          Preview tools
        </Button>
      </DialogActions>
    </Form>
  );
}
