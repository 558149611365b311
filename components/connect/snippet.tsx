import { CodeBlock } from "@/components/ui/code-block";
import { Prose } from "@/components/ui/prose";

export function Snippet({ instruction, code, label }: { instruction: string; code: string; label: string }) {
  return (
    <div className="flex flex-col gap-1.5">
      <p className="wrap-anywhere text-muted">
        <Prose text={instruction} />
      </p>
      <CodeBlock code={code} label={label} />
    </div>
  );
}
