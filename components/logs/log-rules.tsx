import { describeRule } from "@/components/access/verdict";
import type { LogRow, Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { MemberLink } from "@/components/members/member-link";
import { Fact, Facts } from "@/components/ui/facts";
import { PeekSection } from "@/components/ui/peek-panel";
import { FilterLink } from "./filter-link";
import { describeBlocker, describeConsentReason, describePolicyType, labelOf } from "./labels";

type RulesApplied = Outputs["get_tool_log"]["rules_applied"];

const policyEffects = { filled: msg("filled"), replaced: msg("replaced"), appended: msg("appended") };

/** The rules as they were when the call was made. `rules` comes a moment after the row. */
export function LogRules({ log, rules }: { log: LogRow; rules: RulesApplied | undefined }) {
  const t = useT();
  const { rule, blocked_by, approver_id } = log;
  if (!rule && !blocked_by) return null;
  const { access_group, defaults = [], policies = [], consent } = rules ?? {};
  return (
    <PeekSection title={t("Rules applied")}>
      <Facts>
        <Fact label={t("Blocked by")}>
          {blocked_by && <FilterLink filters={{ rule: blocked_by }}>{describeBlocker(t, blocked_by)}</FilterLink>}
        </Fact>
        <Fact label={t("Access rule")}>{rule && describeRule(t, rule, access_group ?? undefined)}</Fact>
        <Fact label={t("Defaults")}>
          {defaults.length > 0 && <code className="text-xs">{defaults.join(", ")}</code>}
        </Fact>
        <Fact label={t("Policies")}>
          {policies.length > 0 &&
            policies.map(({ field_name, policy_type, effect }, index) => (
              <p key={index}>
                <code className="text-xs">{field_name}</code> {labelOf(t, policyEffects, effect)}{" "}
                <span className="text-muted">({describePolicyType(t, policy_type)})</span>
              </p>
            ))}
        </Fact>
        <Fact label={t("Consent")}>{consent && describeConsent(t, consent)}</Fact>
        <Fact label={t("Approved by")}>
          {approver_id && <MemberLink id={approver_id} name={log.approver_name ?? approver_id} />}
        </Fact>
      </Facts>
    </PeekSection>
  );
}

function describeConsent(t: Translate, { demand, reason, rules }: NonNullable<RulesApplied["consent"]>): string {
  const names = rules.map((name) => t("“{name}”", { name }));
  const named =
    names.length > 0 && names.reduce((first, second) => t("{first} and {second}|quoted", { first, second }));
  const cause = (reason === "rule" ? named : describeConsentReason(t, reason)) || t("a rule");
  return demand === "approval"
    ? t("An approval, because of {cause}", { cause })
    : t("A confirmation, because of {cause}", { cause });
}
