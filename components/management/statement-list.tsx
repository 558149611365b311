import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { ActionLabel } from "./action-label";
import { describePattern, toEffects, type KnownAction, type Statement } from "./statements";

export function StatementList({ statements, known }: { statements: Statement[]; known: KnownAction[] }) {
  const t = useT();
  return (
    <ul>
      {[...toEffects(statements)].map(([pattern, effect]) => (
        <li key={pattern} className="flex items-center justify-between gap-3">
          <ActionLabel summary={describePattern(t, pattern, known)} action={pattern} />
          <Badge tone={effect === "allow" ? "success" : "danger"}>{effect === "allow" ? t("Allow") : t("Deny")}</Badge>
        </li>
      ))}
    </ul>
  );
}
