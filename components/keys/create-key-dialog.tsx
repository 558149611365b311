"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import type { NewKey } from "@/components/connect/connect-guide";
import { useMemberChoices } from "@/components/members/use-member-choices";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Form, FormRow, type FormValues } from "@/components/ui/form";
import { Input, Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { ConfirmationChoice, RateLimitField, readCallLimits } from "./call-limit-fields";
import { readScopes, ScopeChoices } from "./scope-choices";

interface CreateKeyDialogProps {
  /** Without one, the form offers the viewer and the agents. */
  owner?: Member;
  onCreated: (key: NewKey) => void;
  onClose: () => void;
}

const lifetimesInDays = [7, 30, 90, 365];

function expiryAfter(days: number | undefined): string | undefined {
  return days === undefined ? undefined : new Date(Date.now() + days * 86_400_000).toISOString();
}

export function CreateKeyDialog({ owner, onCreated, onClose }: CreateKeyDialogProps) {
  const trpc = useTRPC();
  const { me } = useViewer();
  const agents = useMemberChoices().filter((member) => member.kind === "agent");
  const owners = owner ? [owner] : [me, ...agents];
  const create = useMutation(
    trpc.create_key.mutationOptions({
      onSuccess({ api_key, user_id }) {
        onClose();
        onCreated({ apiKey: api_key, owner: owners.find((one) => one.user_id === user_id) ?? me });
      },
    }),
  );
  const { fields, general } = formErrorsOf(create.error, ["name", "scopes", "rate_limit_per_minute"]);

  function submit(values: FormValues) {
    create.mutate({
      name: values.text("name"),
      user_id: values.text("user_id"),
      scopes: readScopes(values),
      expires_at: expiryAfter(values.optionalNumber("lifetime")),
      ...readCallLimits(values),
    });
  }

  return (
    <Dialog
      title="Create a key"
      description="A key acts as its member, and can never do more than they may."
      wide
      onClose={onClose}
    >
      <Form onSubmit={submit}>
        <FormRow>
          <Field label="Name" error={fields.name}>
            <Input name="name" placeholder="Work laptop" required />
          </Field>
          <Field label="Member">
            <Select name="user_id">
              {owners.map(({ user_id, name }) => (
                <option key={user_id} value={user_id}>
                  {user_id === me.user_id ? `${name} (you)` : name}
                </option>
              ))}
            </Select>
          </Field>
        </FormRow>
        <ScopeChoices error={fields.scopes} />
        <FormRow>
          <Field label="Expires">
            <Select name="lifetime">
              <option value="">Never</option>
              {lifetimesInDays.map((days) => (
                <option key={days} value={days}>
                  In {days} days
                </option>
              ))}
            </Select>
          </Field>
          <RateLimitField error={fields.rate_limit_per_minute} />
        </FormRow>
        <ConfirmationChoice />
        {general && <Notice tone="danger">{general}</Notice>}
        <DialogActions>
          <DialogCancel />
          <Button type="submit" variant="primary" pending={create.isPending}>
            Create key
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
