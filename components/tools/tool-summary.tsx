"use client";

import clsx from "clsx";
import { useState, type ReactNode } from "react";
import type { Outputs, ToolRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { ExactTime } from "@/components/ui/time";
import { VisibleText } from "@/components/ui/visible-text";

type Summarized = ToolRow &
  Pick<Outputs["describe_tool"], "timeout_seconds" | "max_response_chars" | "source_route" | "tags" | "version">;

/** `children` are more facts. */
export function ToolSummary({ tool, children }: { tool: Summarized; children?: ReactNode }) {
  const t = useT();
  const { timeout_seconds, max_response_chars, sunset_date } = tool;
  return (
    <>
      {tool.description && <Description text={tool.description} />}
      <Facts>
        <Fact label={t("Name")}>
          <CopyableId id={tool.name} label={t("tool name")} />
        </Fact>
        <Fact label={t("Upstream name")}>
          <code className="text-xs">{tool.source_name}</code>
        </Fact>
        <Fact label={t("Route")}>{tool.source_route && <code className="text-xs">{tool.source_route}</code>}</Fact>
        <Fact label={t("Tags")}>{tool.tags && <VisibleText text={tool.tags.join(", ")} />}</Fact>
        <Fact label={t("Version")}>{tool.version && <VisibleText text={tool.version} />}</Fact>
        <Fact label={t("Tips")}>{tool.tips && <span className="whitespace-pre-line">{tool.tips}</span>}</Fact>
        <Fact label={t("Deprecated")}>{tool.deprecation_message}</Fact>
        <Fact label={t("Sunset")}>{sunset_date && <ExactTime at={sunset_date} />}</Fact>
        <Fact label={t("Timeout")}>{timeout_seconds && t("{seconds} s", { seconds: timeout_seconds })}</Fact>
        <Fact label={t("Response cap")}>
          {max_response_chars &&
            t("{count, plural, one {# character} other {# characters}}", { count: max_response_chars })}
        </Fact>
        {children}
      </Facts>
    </>
  );
}

/** Not rendered as Markdown, so that it shows exactly what an agent reads. */
function Description({ text }: { text: string }) {
  const t = useT();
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
          {isUnfolded ? t("Show less") : t("Show the whole description")}
        </button>
      )}
    </div>
  );
}
