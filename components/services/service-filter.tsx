"use client";

import { useT } from "@/components/i18n/use-t";
import { FilterSelect } from "@/components/ui/filter-select";
import { useServiceChoices } from "./use-service-choices";

/** `value` is a service's name, or empty. */
export function ServiceFilter(props: { value: string; onChange: (service: string) => void }) {
  const t = useT();
  const services = useServiceChoices().map(({ name }) => ({ value: name, label: name }));
  return (
    <FilterSelect label={t("Service")} options={[{ value: "", label: t("Any service") }, ...services]} {...props} />
  );
}
