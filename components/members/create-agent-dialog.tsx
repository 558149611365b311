"use client";

import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { ServiceRow } from "@/components/api/types";
import type { NewKey } from "@/components/connect/connect-guide";
import { useT } from "@/components/i18n/use-t";
import { ConfirmationChoice, RateLimitField, readCallLimits } from "@/components/keys/call-limit-fields";
import { useServiceChoices } from "@/components/services/use-service-choices";
import { useViewer } from "@/components/shell/viewer";
import { Choice, ChoiceList } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { NameField } from "@/components/ui/name-field";
import { describeInheritedLimits } from "./inherited-limits";

interface CreateAgentDialogProps {
  /** For the first agent, where the only service was just added for it. */
  grantsOnlyService?: boolean;
  onCreated: (key: NewKey) => void;
  onClose: () => void;
}

const isOpenToAll = (service: ServiceRow) => service.default_access === "everyone";

export function CreateAgentDialog({ grantsOnlyService = false, onCreated, onClose }: CreateAgentDialogProps) {
  const t = useT();
  const trpc = useTRPC();
  const services = useServiceChoices().filter((one) => one.kind !== "builtin" || !isOpenToAll(one));
  const { me, may } = useViewer();
  const mayGrant = may("tool-permissions:ManageOthers");
  const create = useMutation(
    trpc.create_agent.mutationOptions({
      onSuccess({ api_key, user_id, inherited_limit_count }, { name }) {
        if (inherited_limit_count > 0) toast(describeInheritedLimits(t, name, inherited_limit_count));
        onClose();
        onCreated({ apiKey: api_key, owner: { user_id, name } });
      },
    }),
  );
  const { fields, general } = formErrorsOf(create.error, ["name", "rate_limit_per_minute"]);

  return (
    <FormDialog
      title={t("Create an agent")}
      description={t("An agent has keys but no sign-in. You answer for what it does.")}
      submitLabel={t("Create agent")}
      pending={create.isPending}
      error={general}
      onClose={onClose}
      onSubmit={(values) =>
        create.mutate({ name: values.text("name"), services: values.list("services"), ...readCallLimits(values) })
      }
    >
      <NameField placeholder={t("Support assistant")} error={fields.name} />
      {mayGrant && services.length > 0 && (
        <FieldGroup legend={t("Services it may use")}>
          <ChoiceList>
            {services.map((service) => (
              <Choice
                key={service.name}
                type="checkbox"
                name="services"
                value={service.name}
                label={service.name}
                hint={
                  isOpenToAll(service)
                    ? t("{count, plural, one {# tool} other {# tools}}, already open to everyone", {
                        count: service.tool_count,
                      })
                    : t("{count, plural, one {# tool} other {# tools}}", { count: service.tool_count })
                }
                disabled={isOpenToAll(service)}
                defaultChecked={isOpenToAll(service) || (grantsOnlyService && services.length === 1)}
              />
            ))}
          </ChoiceList>
        </FieldGroup>
      )}
      <p className="text-xs text-muted">
        {t(
          "It may use the built-in services that are open to everyone, through a shared connection or one made for it.",
        )}
      </p>
      <RateLimitField error={fields.rate_limit_per_minute} />
      <ConfirmationChoice organization={me.organization} />
    </FormDialog>
  );
}
