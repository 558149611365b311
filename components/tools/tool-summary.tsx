"use client";

import clsx from "clsx";
import { useState, type ReactNode } from "react";
import type { Outputs, ToolRow } from "@/components/api/types";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { formatCount } from "@/components/ui/format";
import { ExactTime } from "@/components/ui/time";
import { VisibleText } from "@/components/ui/visible-text";

type Summarized = ToolRow & Pick<Outputs["describe_tool"], "timeout_seconds" | "max_response_chars">;

/** `children` are more facts. */
export function ToolSummary({ tool, children }: { tool: Summarized; children?: ReactNode }) {
  const { timeout_seconds, max_response_chars, sunset_date } = tool;
  return (
    <>
      {tool.description && <Description text={tool.description} />}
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
        {children}
      </Facts>
    </>
  );
}

/** Not rendered as Markdown, so that it shows exactly what an agent reads. */
function Description({ text }: { text: string }) {
  const isLong = text.length > 400 || text.split("\n").length > 4;
  const [isUnfolded, setUnfolded] = useState(false);
  return (
    <div className="max-w-3xl">
      <p className={clsx("wrap-anywhere whitespace-pre-line", isLong && !isUnfolded && "line-clamp-3")}>
        <VisibleText text={text} />
      </p>
      {isLong && (
        <button
          type="button"
          aria-expanded={isUnfolded}
          onClick={() => setUnfolded(!isUnfolded)}
          className="rounded-xs py-0.5 text-muted hover:text-text"
        >
          {isUnfolded ? "Show less" : "Show the whole description"}
        </button>
      )}
    </div>
  );
}
