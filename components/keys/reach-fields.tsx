import { useT } from "@/components/i18n/use-t";
import { useServiceSource, useToolSource, type OptionSource } from "@/components/pickers/option-sources";
import { MultiPickerField } from "@/components/pickers/picker-fields";
import { FormRow, type FormValues } from "@/components/ui/form";

export function ReachFields({ errors }: { errors: { allowed_services?: string; allowed_tools?: string } }) {
  const t = useT();
  return (
    <FormRow>
      <MultiPickerField
        label={t("Only these services")}
        name="allowed_services"
        prompt={t("Add a service")}
        hint={t("With none, any that its member may use.")}
        source={useServiceSource()}
        error={errors.allowed_services}
      />
      <ToolLimitField source={useToolSource()} error={errors.allowed_tools} />
    </FormRow>
  );
}

export function ToolLimitField({ source, error }: { source: OptionSource; error?: string }) {
  const t = useT();
  return (
    <MultiPickerField
      label={t("Only these tools")}
      name="allowed_tools"
      prompt={t("Add a tool")}
      hint={t("With both lists, a tool must pass both.")}
      source={source}
      error={error}
    />
  );
}

/** An empty list would allow nothing, so it is left out. */
export function readReach(values: FormValues) {
  const limitOf = (name: string) => (values.list(name).length > 0 ? values.list(name) : undefined);
  return { allowed_services: limitOf("allowed_services"), allowed_tools: limitOf("allowed_tools") };
}
