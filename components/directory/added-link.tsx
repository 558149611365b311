import { Check } from "lucide-react";
import { ButtonLink } from "@/components/ui/button";

export function AddedLink({ service }: { service: string }) {
  return (
    <ButtonLink
      href={`/services/${service}`}
      prefetch={false}
      variant="ghost"
      icon={Check}
      aria-label={`Added as ${service}`}
    >
      Added
    </ButtonLink>
  );
}
