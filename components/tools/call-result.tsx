import Image from "next/image";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { CodeBlock, JsonBlock } from "@/components/ui/code-block";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import type { JsonObject } from "@/server/platform/json";

type Answer = Outputs["execute_tool"];

export function CallResult({ answer }: { answer: Answer }) {
  const t = useT();
  const { attachments = [], truncation } = answer;
  return (
    <>
      <CallRemarks {...answer} />
      {truncation && (
        <Notice tone="warning" title={t("The result was cut")}>
          {t(
            "One answer holds at most {count, plural, one {# character} other {# characters}}. An agent reads the rest with `fetch_result`; the whole answer below says where the cuts are.",
            { count: truncation.max_response_chars },
          )}
        </Notice>
      )}
      <ResultBlock {...answer} label={t("result")} />
      {attachments.map((block, index) => (
        <Attachment key={index} block={block} number={index + 1} />
      ))}
      <Disclosure summary={t("The whole answer, as an agent gets it")}>
        <JsonBlock value={answer} label={t("answer")} />
      </Disclosure>
    </>
  );
}

export function CallRemarks({
  warning,
  policies_applied,
  redaction,
}: Pick<Answer, "warning" | "policies_applied" | "redaction">) {
  const t = useT();
  return (
    <>
      {warning && <Notice tone="warning">{warning}</Notice>}
      {policies_applied && (
        <Notice tone="info">
          {t("A policy changed `{fields}` before the call.", {
            fields: policies_applied.map(({ field_name }) => field_name).join("`, `"),
          })}
        </Notice>
      )}
      {redaction && <Notice tone="info">{t("{reason} That is masked.", { reason: redaction.reason })}</Notice>}
    </>
  );
}

export function ResultBlock({
  result,
  upstream_text,
  label,
}: Partial<Pick<Answer, "result" | "upstream_text">> & { label: string }) {
  const t = useT();
  return (
    <>
      {typeof result === "string" ? (
        <CodeBlock code={result} label={label} />
      ) : (
        result != null && <JsonBlock value={result} label={label} />
      )}
      {upstream_text && <CodeBlock code={upstream_text} label={t("upstream's text")} />}
    </>
  );
}

function Attachment({ block, number }: { block: JsonObject; number: number }) {
  const t = useT();
  const { type, data, mimeType } = block;
  if (typeof data !== "string") return <JsonBlock value={block} label={t("attachment {number}", { number })} />;
  if (type === "image" && typeof mimeType === "string" && /^image\/[\w.+-]+$/.test(mimeType)) {
    return (
      <Image
        src={`data:${mimeType};base64,${data.trim()}`}
        alt={t("Attachment {number}", { number })}
        width={0}
        height={0}
        className="size-auto max-h-96 max-w-full self-start rounded-lg border"
      />
    );
  }
  // As plain bytes, so that the browser saves it and never opens it.
  return (
    <a
      href={`data:application/octet-stream;base64,${data}`}
      download={`attachment-${number}`}
      className="w-fit rounded-xs underline"
    >
      {t("Download attachment {number}", { number })} {typeof mimeType === "string" && `(${mimeType})`}
    </a>
  );
}
