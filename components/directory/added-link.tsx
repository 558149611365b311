import { Check } from "lucide-react";
import { useT } from "@/components/i18n/use-t";
import { ButtonLink } from "@/components/ui/button";

export function AddedLink({ service }: { service: string }) {
  const t = useT();
  return (
    <ButtonLink
      href={`/services/${service}`}
      prefetch={false}
      variant="ghost"
      icon={Check}
      aria-label={t("Added as {service}", { service })}
    >
      {t("Added")}
    </ButtonLink>
  );
}
