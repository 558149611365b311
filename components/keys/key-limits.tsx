import type { KeyRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Fact, Facts } from "@/components/ui/facts";
import { PeekSection } from "@/components/ui/peek-panel";

type Limits = Pick<
  KeyRow,
  "scopes" | "allowed_services" | "allowed_tools" | "rate_limit_per_minute" | "require_confirmation"
>;

/** Of a key or a connected app. */
export function KeyLimits({ limits }: { limits: Limits }) {
  const t = useT();
  const { me } = useViewer();
  return (
    <PeekSection title={t("Limits")}>
      <Facts>
        <Fact label={t("Scopes")}>
          <Names names={limits.scopes} />
        </Fact>
        <Fact label={t("Services")}>
          <Names names={limits.allowed_services} />
        </Fact>
        <Fact label={t("Tools")}>
          <Names names={limits.allowed_tools} />
        </Fact>
        <Fact label={t("Rate")}>
          {limits.rate_limit_per_minute
            ? t("{count, plural, one {# call} other {# calls}} a minute", { count: limits.rate_limit_per_minute })
            : t("The plan's limit")}
        </Fact>
        <Fact label={t("Writes")}>
          {limits.require_confirmation || me.organization.force_confirmation
            ? t("Need confirmation")
            : t("Run at once")}
        </Fact>
      </Facts>
    </PeekSection>
  );
}

function Names({ names }: { names: string[] | null }) {
  const t = useT();
  if (names === null) return t("Whatever its member may use");
  return names.length === 0
    ? t("None")
    : names.map((name) => (
        <code key={name} className="block text-xs leading-5">
          {name}
        </code>
      ));
}
