"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Page, Section } from "@/components/ui/page";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { TextLink } from "@/components/ui/text-link";
import { AiCaps } from "./ai-caps";
import { ModelSettings } from "./model-settings";
import { useWhyNotSet } from "./use-why-not-set";

export function AiView() {
  const t = useT();
  const settings = useQuery(useTRPC().get_ai_settings.queryOptions({}));
  return (
    <Page
      title={t("Hosted AI")}
      description={t("Your own model runs the AI tools, and workflows that are written as instructions.")}
    >
      <QueryView query={settings}>
        {({ model, use_internal_tools, caps }) => (
          <>
            <ModelSettings model={model} />
            <SettingList>
              <InternalTools isOn={use_internal_tools} />
              <SettingRow
                title={t("The AI tools")}
                description={t(
                  "Summarize, extract entities, classify, generate structured data and translate. Every member starts with them. Access to their service, ai, also decides who may run a workflow of instructions.",
                )}
              >
                <TextLink href="/services/ai">{t("See the tools")}</TextLink>
              </SettingRow>
            </SettingList>
            {caps && (
              <Section title={t("The Free plan's caps")}>
                <div className="grid gap-4 lg:grid-cols-2">
                  <AiCaps caps={caps} />
                </div>
              </Section>
            )}
          </>
        )}
      </QueryView>
    </Page>
  );
}

function InternalTools({ isOn }: { isOn: boolean }) {
  const t = useT();
  const update = useMutation(useTRPC().update_ai_settings.mutationOptions({ onError: toastFailure }));
  const whyNot = useWhyNotSet();
  return (
    <SettingRow
      title={isOn ? t("Internal tools may go into prompts") : t("Internal tools are kept out of prompts")}
      description={
        isOn
          ? t("A workflow may show the model the tools of services that your organization added, and their results.")
          : t(
              "Workflows show the model only built-in tools and their results. A step that wires another tool's result into an AI tool fails.",
            )
      }
    >
      <Button
        pending={update.isPending}
        disabledReason={isOn ? undefined : whyNot}
        onClick={() => update.mutate({ use_internal_tools: !isOn })}
      >
        {isOn ? t("Keep them out") : t("Let them in")}
      </Button>
    </SettingRow>
  );
}
