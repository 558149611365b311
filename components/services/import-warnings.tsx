import { useT } from "@/components/i18n/use-t";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";

export function ImportWarnings({ warnings, unfolded = false }: { warnings: string[]; unfolded?: boolean }) {
  const t = useT();
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning">
      <details open={unfolded}>
        <summary className="w-fit rounded-xs font-medium text-warning">
          {t("{count, plural, one {# import warning} other {# import warnings}}", { count: warnings.length })}
        </summary>
        <ul aria-label={t("Import warnings")} tabIndex={0} className="mt-1 max-h-40 space-y-1 overflow-y-auto">
          {warnings.map((warning, index) => (
            <li key={index}>
              <Prose text={warning} />
            </li>
          ))}
        </ul>
      </details>
    </Notice>
  );
}
