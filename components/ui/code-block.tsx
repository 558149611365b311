import { stringifyJson } from "@/server/platform/json";
import { CopyButton } from "./copy-button";

export function CodeBlock({ code, label }: { code: string; label: string }) {
  return (
    <div className="relative flex min-w-0 items-start rounded-lg border bg-subtle">
      <pre
        role="group"
        aria-label={label}
        tabIndex={0}
        className="max-h-[28rem] min-w-0 flex-1 overflow-y-auto rounded-lg px-3 py-2.5 text-xs leading-5 wrap-anywhere whitespace-pre-wrap"
      >
        {code}
      </pre>
      <div className="p-1.5">
        <CopyButton text={code} label={label} />
      </div>
    </div>
  );
}

export function JsonBlock({ value, label }: { value: unknown; label: string }) {
  return <CodeBlock code={stringifyJson(value, 2)} label={label} />;
}
