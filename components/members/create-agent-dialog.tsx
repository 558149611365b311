"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { ServiceRow } from "@/components/api/types";
import type { NewKey } from "@/components/connect/connect-guide";
import { ConfirmationChoice, RateLimitField, readCallLimits } from "@/components/keys/call-limit-fields";
import { useServiceChoices } from "@/components/services/use-service-choices";
import { Button } from "@/components/ui/button";
import { Choice, ChoiceList } from "@/components/ui/choice";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Field, FieldGroup } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { formatCount } from "@/components/ui/format";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";

interface CreateAgentDialogProps {
  /** For the first agent, where the only service was just added for it. */
  grantsOnlyService?: boolean;
  onCreated: (key: NewKey) => void;
  onClose: () => void;
}

const isOpenToAll = (service: ServiceRow) => service.default_access === "everyone";

export function CreateAgentDialog({ grantsOnlyService = false, onCreated, onClose }: CreateAgentDialogProps) {
  const trpc = useTRPC();
  const services = useServiceChoices();
  const create = useMutation(
    trpc.create_agent.mutationOptions({
      onSuccess({ api_key, user_id }, { name }) {
        onClose();
        onCreated({ apiKey: api_key, owner: { user_id, name } });
      },
    }),
  );
  const { fields, general } = formErrorsOf(create.error, ["name", "rate_limit_per_minute"]);

  return (
    <Dialog
      title="Create an agent"
      description="An agent has keys but no sign-in. You answer for what it does."
      onClose={onClose}
    >
      <Form
        onSubmit={(values) =>
          create.mutate({ name: values.text("name"), services: values.list("services"), ...readCallLimits(values) })
        }
      >
        <Field label="Name" error={fields.name}>
          <Input name="name" placeholder="Support assistant" required />
        </Field>
        {services.length > 0 && (
          <FieldGroup legend="Services it may use">
            <ChoiceList>
              {services.map((service) => (
                <Choice
                  key={service.name}
                  type="checkbox"
                  name="services"
                  value={service.name}
                  label={service.name}
                  hint={
                    formatCount(service.tool_count, "tool") + (isOpenToAll(service) ? ", already open to everyone" : "")
                  }
                  disabled={isOpenToAll(service)}
                  defaultChecked={isOpenToAll(service) || (grantsOnlyService && services.length === 1)}
                />
              ))}
            </ChoiceList>
          </FieldGroup>
        )}
        <RateLimitField error={fields.rate_limit_per_minute} />
        <ConfirmationChoice />
        {general && <Notice tone="danger">{general}</Notice>}
        <DialogActions>
          <DialogCancel />
          <Button type="submit" variant="primary" pending={create.isPending}>
            Create agent
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
