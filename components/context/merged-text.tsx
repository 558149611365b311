"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { CodeBlock } from "@/components/ui/code-block";

export function MergedText() {
  const t = useT();
  const query = useQuery(useTRPC().get_context.queryOptions({ format: "markdown" }));
  return (
    <QueryView query={query}>
      {(merged) =>
        "markdown" in merged && (
          <>
            <p className="text-muted">
              {t.rich("What your clients read from <code>{address}</code>.", {
                address: "context://current",
                code: (text) => <code className="text-xs">{text}</code>,
              })}{" "}
              <TokenCount text={merged.markdown} />
            </p>
            <CodeBlock code={merged.markdown} label={t("merged context")} />
          </>
        )
      }
    </QueryView>
  );
}

/** A query runs only in the browser, so the server never loads the tokenizer. */
function TokenCount({ text }: { text: string }) {
  const t = useT();
  const { data: count, isError } = useQuery({
    queryKey: ["tokens", text],
    queryFn: async () => (await import("./count-tokens")).tokensIn(text),
  });
  if (count === undefined) return isError ? t("Its tokens couldn't be counted.") : t("Counting its tokens…");
  return t.rich(
    "<strong>{count, plural, one {# token} other {# tokens}}</strong> by OpenAI's o200k_base tokenizer. Other models count somewhat differently.",
    { count, strong: (words) => <strong className="font-medium text-text">{words}</strong> },
  );
}
