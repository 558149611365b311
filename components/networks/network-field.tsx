"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { Select } from "@/components/ui/input";

/** Whether the gateway or a data-plane agent reaches a service. An organization with no agent isn't asked. */
export function NetworkField({ initial, error }: { initial?: string; error?: string }) {
  const t = useT();
  const enabled = useViewer().may("services:Read");
  const agents = useQuery(useTRPC().list_network_agents.queryOptions({}, { enabled })).data?.network_agents ?? [];
  if (agents.length === 0) return null;
  return (
    <Field
      label={t("Reached from")}
      hint={t("A data-plane agent makes the calls from inside its own network.")}
      error={error}
    >
      <Select name="network" defaultValue={initial ? `agent:${initial}` : "gateway"}>
        <option value="gateway">{t("Toolgate itself")}</option>
        {agents.map(({ name, status }) => (
          <option key={name} value={`agent:${name}`}>
            {status === "online"
              ? t("The network of {name}", { name })
              : t("The network of {name} (not connected)", { name })}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** Nothing if the field is not shown, which leaves a service where it is. */
export function readNetwork(values: FormValues): { local_only?: boolean; network_agent?: string } {
  const [place, network_agent] = values.optionalText("network")?.split(":") ?? [];
  return place ? { local_only: place === "agent", network_agent } : {};
}
