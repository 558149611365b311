import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Choice, ChoiceList } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import { describePolicy } from "./policy-words";

type Offer = Outputs["suggest_policy_siblings"];
export type Sibling = Offer["siblings"][number];

interface SiblingOfferProps {
  offer: Offer;
  isTaken: (sibling: Sibling) => boolean;
  onChange: (sibling: Sibling, isTaken: boolean) => void;
}

export function SiblingOffer({ offer: { siblings, total, has_more }, isTaken, onChange }: SiblingOfferProps) {
  const t = useT();
  if (siblings.length === 0) return null;
  const replaced = ({ field_name, current }: Sibling) =>
    current
      .map((policy_value) => describePolicy(t, { field_name, policy_type: "domain_allowlist", policy_value }))
      .join("; ");
  return (
    <FieldGroup legend={t("Use the same domains for")}>
      <p className="text-xs text-muted">
        {t("Left open, these fields could reach other domains.")}
        {has_more && ` ${t("These are the first {count} of {total, number}.", { count: siblings.length, total })}`}
      </p>
      <ChoiceList>
        {siblings.map((sibling) => (
          <Choice
            key={`${sibling.tool_name} ${sibling.field_name}`}
            type="checkbox"
            label={t.rich("{field} <muted>of</muted> {tool}", {
              field: <code className="text-xs">{sibling.field_name}</code>,
              muted: (text) => <span className="text-muted">{text}</span>,
              tool: <code className="text-xs">{sibling.tool_name}</code>,
            })}
            hint={sibling.current.length > 0 ? t("Replaces: {policies}", { policies: replaced(sibling) }) : undefined}
            checked={isTaken(sibling)}
            onChange={(event) => onChange(sibling, event.target.checked)}
          />
        ))}
      </ChoiceList>
    </FieldGroup>
  );
}
