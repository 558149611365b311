import type { Outputs } from "@/components/api/types";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { formatCount } from "@/components/ui/format";
import { ExactTime } from "@/components/ui/time";
import { VisibleText } from "@/components/ui/visible-text";

export function ToolSummary({ tool }: { tool: Omit<Outputs["describe_tool"], "needs_confirmation"> }) {
  const { timeout_seconds, max_response_chars, sunset_date } = tool;
  return (
    <>
      {/* Whole and not rendered as Markdown, so that it shows exactly what an agent reads. */}
      {tool.description && (
        <p className="max-w-3xl wrap-anywhere whitespace-pre-line">
          <VisibleText text={tool.description} />
        </p>
      )}
      <Facts>
        <Fact label="Name">
          <CopyableId id={tool.name} label="tool name" />
        </Fact>
        <Fact label="Upstream name">
          <code className="text-xs">{tool.source_name}</code>
        </Fact>
        <Fact label="Tips">{tool.tips && <span className="whitespace-pre-line">{tool.tips}</span>}</Fact>
        <Fact label="Deprecated">{tool.deprecation_message}</Fact>
        <Fact label="Sunset">{sunset_date && <ExactTime at={sunset_date} />}</Fact>
        <Fact label="Timeout">{timeout_seconds && `${timeout_seconds} s`}</Fact>
        <Fact label="Response cap">{max_response_chars && formatCount(max_response_chars, "character")}</Fact>
      </Facts>
    </>
  );
}
