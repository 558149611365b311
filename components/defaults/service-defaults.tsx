"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { ListPlus, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button, IconButton } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { stringifyJson } from "@/server/platform/json";
import { AddDefaultDialog } from "./add-default-dialog";

type Layer = Outputs["get_parameter_defaults"]["layers"][number];

const titles = { self: msg("Yours|defaults"), organization: msg("The organization's|defaults") };

export function ServiceDefaults({ service }: { service: string }) {
  const t = useT();
  const query = useQuery(useTRPC().get_parameter_defaults.queryOptions({ service }));
  const [isAdding, setAdding] = useState(false);
  const [warnings, setWarnings] = useState<string[]>([]);
  const addButton = (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      {t("Add a default")}
    </Button>
  );

  function list(all: Layer[]) {
    const layers = all.filter(({ defaults }) => Object.keys(defaults).length > 0);
    if (layers.length === 0) {
      return (
        <div className="rounded-lg border">
          <EmptyState icon={ListPlus} title={t("No defaults yet")} action={addButton}>
            {t(
              "Save an argument that this service always needs, such as a team id. Calls that leave it out get it filled in.",
            )}
          </EmptyState>
        </div>
      );
    }
    return (
      <>
        <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
          <p className="min-w-0 flex-1 basis-64 text-muted">
            {t(
              "They fill the arguments that a call leaves out. Yours beat the organization's; within each, a tool's beat the service's.",
            )}
          </p>
          {addButton}
        </div>
        {(["self", "organization"] as const).map((scope) => (
          <DefaultList
            key={scope}
            service={service}
            scope={scope}
            layers={layers.filter((one) => one.scope === scope)}
          />
        ))}
      </>
    );
  }

  return (
    <div className="flex flex-col gap-4">
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning" title={t("Saved, but it won't work on every call")}>
          {warning}
        </Notice>
      ))}
      <QueryView query={query}>{({ layers }) => list(layers)}</QueryView>
      {isAdding && <AddDefaultDialog service={service} onSaved={setWarnings} onClose={() => setAdding(false)} />}
    </div>
  );
}

function DefaultList({ service, scope, layers }: { service: string; scope: Layer["scope"]; layers: Layer[] }) {
  const t = useT();
  const mayRemove = useViewer().may(scope === "organization" ? "tool-permissions:ManageOthers" : undefined);
  const remove = useMutation(
    useTRPC().set_parameter_defaults.mutationOptions({
      onSuccess: () => toast(t("Default removed.")),
      onError: toastFailure,
    }),
  );
  if (layers.length === 0) return null;
  return (
    <Section title={t(titles[scope])}>
      <ul aria-label={t(titles[scope])} className="divide-y rounded-lg border">
        {layers.flatMap(({ tool_name, defaults }) =>
          Object.entries(defaults).map(([name, value]) => (
            <li key={`${tool_name ?? ""} ${name}`} className="flex min-h-10 items-center gap-3 py-1.5 pr-1.5 pl-3">
              <div className="flex min-w-0 flex-1 flex-wrap justify-between gap-x-4 wrap-anywhere">
                <span className="font-mono">
                  {name} <span className="text-muted">=</span> {stringifyJson(value)}
                </span>
                <span className={tool_name ? "font-mono text-muted" : "text-muted"}>
                  {tool_name ?? t("Every tool")}
                </span>
              </div>
              {mayRemove && (
                <IconButton
                  icon={Trash2}
                  label={
                    tool_name
                      ? t("Remove {name} from {tool}", { name, tool: tool_name })
                      : t("Remove {name} from every tool", { name })
                  }
                  onClick={() =>
                    remove.mutate({ service, scope, tool_name: tool_name ?? undefined, defaults: { [name]: null } })
                  }
                />
              )}
            </li>
          )),
        )}
      </ul>
    </Section>
  );
}
