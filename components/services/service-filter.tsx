"use client";

import { FilterSelect } from "@/components/ui/filter-select";
import { useServiceChoices } from "./use-service-choices";

/** `value` is a service's name, or empty. */
export function ServiceFilter(props: { value: string; onChange: (service: string) => void }) {
  const services = useServiceChoices().map(({ name }) => ({ value: name, label: name }));
  return <FilterSelect label="Service" options={[{ value: "", label: "Any service" }, ...services]} {...props} />;
}
