"use client";

import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { Choice, ChoiceList } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import type { Authorization } from "./authorization";

export function ServiceChoices({ services, error }: { services: Authorization["services"]; error?: string }) {
  const t = useT();
  /** Undefined sets no limit. */
  const [only, setOnly] = useState<string[]>();
  const chosen = only ?? services.map(({ name }) => name);
  const choose = (name: string, isChosen: boolean) =>
    setOnly(isChosen ? [...chosen, name] : chosen.filter((other) => other !== name));
  const limitHint =
    chosen.length > 0 ? t("Only those ticked below.") : t("With none ticked, it can run no service's tools.");
  return (
    <FieldGroup legend={t("Services")} error={error}>
      <Choice
        type="checkbox"
        name="all_services"
        checked={!only}
        onChange={({ target }) => setOnly(target.checked ? undefined : [])}
        label={t("All services")}
        hint={only ? limitHint : t("Whatever you may use, now and later.")}
      />
      {services.length > 0 && (
        <ChoiceList>
          <div className="grid grid-cols-2 gap-2.5">
            {services.map(({ name, display_name }) => (
              <Choice
                key={name}
                type="checkbox"
                name="allowed_services"
                value={name}
                checked={chosen.includes(name)}
                onChange={({ target }) => choose(name, target.checked)}
                label={display_name}
              />
            ))}
          </div>
        </ChoiceList>
      )}
    </FieldGroup>
  );
}

export function readServices(values: FormValues): string[] | undefined {
  return values.isChecked("all_services") ? undefined : values.list("allowed_services");
}
