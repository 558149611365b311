import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { JsonBlock } from "@/components/ui/code-block";
import { Prose } from "@/components/ui/prose";
import { RelativeTime } from "@/components/ui/time";

type Example = Outputs["replay_rule"]["examples"][number];

const looks = {
  blocked: { tone: "danger", label: msg("Blocked") },
  changed: { tone: "warning", label: msg("Changed|call") },
  allowed: { tone: "success", label: msg("Let through") },
} as const;

export function ReplayExample({ example }: { example: Example }) {
  const t = useT();
  const { tone, label } = looks[example.outcome];
  return (
    <li className="flex flex-col gap-1.5 border-t p-3">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 wrap-anywhere">
        <Badge tone={tone}>{t(label)}</Badge>
        <span>{example.user_name}</span>
        <code className="text-xs">{example.tool_name}</code>
        <span className="ml-auto text-xs text-muted">
          <RelativeTime at={example.timestamp} />
        </span>
      </div>
      <p className="wrap-anywhere text-muted">
        <Prose text={example.reason} />
      </p>
      {example.arguments && (
        <details>
          <summary className="w-fit cursor-pointer rounded-xs py-1 text-xs text-muted">{t("Arguments")}</summary>
          <div className="mt-1 flex flex-col gap-1.5 text-xs">
            {t("As sent")}
            <JsonBlock label={t("Arguments as sent")} value={example.arguments} />
            {example.final_arguments && (
              <>
                {t("Under the draft")}
                <JsonBlock label={t("Arguments under the draft")} value={example.final_arguments} />
              </>
            )}
          </div>
        </details>
      )}
    </li>
  );
}
