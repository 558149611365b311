import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { shellWord } from "@/components/ui/shell-word";
import { stringifyJson } from "@/server/platform/json";
import { Snippet } from "./snippet";
import { useSampleCall } from "./use-sample-call";

export function CurlSetup({ apiKey, userId }: { apiKey: string; userId: string }) {
  const t = useT();
  const { publicUrl } = useViewer();
  const call = useSampleCall(userId);
  const lines = [
    `curl ${publicUrl}/api/v1/${call ? `tools/call/${call.toolName}` : "services"}`,
    `-H "Authorization: Bearer ${apiKey}"`,
    // The arguments come from an upstream's schema, and must stay data when pasted.
    ...(call
      ? [`-H "Content-Type: application/json"`, `-d ${shellWord(stringifyJson({ arguments: call.args }))}`]
      : []),
  ];
  return (
    <Snippet
      instruction={
        call
          ? t("This calls `{tool}`, which only reads.", { tool: call.toolName })
          : t("This lists the services that the key may use.")
      }
      code={lines.join(" \\\n  ")}
      label={t("curl setup")}
    />
  );
}
