import { formatCount } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";

export function ImportWarnings({ warnings, unfolded = false }: { warnings: string[]; unfolded?: boolean }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning">
      <details open={unfolded}>
        <summary className="w-fit rounded-xs font-medium text-warning">
          {formatCount(warnings.length, "import warning")}
        </summary>
        <ul aria-label="Import warnings" tabIndex={0} className="mt-1 max-h-40 space-y-1 overflow-y-auto">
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
