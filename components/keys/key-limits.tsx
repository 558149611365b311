import type { KeyRow } from "@/components/api/types";
import { useViewer } from "@/components/shell/viewer";
import { Fact, Facts } from "@/components/ui/facts";
import { formatCount } from "@/components/ui/format";
import { PeekSection } from "@/components/ui/peek-panel";

type Limits = Pick<
  KeyRow,
  "scopes" | "allowed_services" | "allowed_tools" | "rate_limit_per_minute" | "require_confirmation"
>;

/** Of a key or a connected app. */
export function KeyLimits({ limits }: { limits: Limits }) {
  const { me } = useViewer();
  return (
    <PeekSection title="Limits">
      <Facts>
        <Fact label="Scopes">
          <Names names={limits.scopes} />
        </Fact>
        <Fact label="Services">
          <Names names={limits.allowed_services} />
        </Fact>
        <Fact label="Tools">
          <Names names={limits.allowed_tools} />
        </Fact>
        <Fact label="Rate">
          {limits.rate_limit_per_minute
            ? `${formatCount(limits.rate_limit_per_minute, "call")} a minute`
            : "The plan's limit"}
        </Fact>
        <Fact label="Writes">
          {limits.require_confirmation || me.organization.force_confirmation ? "Need confirmation" : "Run at once"}
        </Fact>
      </Facts>
    </PeekSection>
  );
}

function Names({ names }: { names: string[] | null }) {
  if (names === null) return "Whatever its member may use";
  return names.length === 0
    ? "None"
    : names.map((name) => (
        <code key={name} className="block text-xs leading-5">
          {name}
        </code>
      ));
}
