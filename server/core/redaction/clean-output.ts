import { z } from "zod";
import type { Attachment, Extras, ToolOutput } from "@/server/providers/provider";
import type { ToolSettings } from "../catalog/tool-settings";
import type { WholeAnswer } from "../results/shape-answer";
import { redactSecrets } from "./redaction";

export const redactionShape = z.object({ count: z.int(), reason: z.string() });
export type RedactionReport = z.output<typeof redactionShape>;

export interface CleanOutput extends WholeAnswer {
  upstreamHeaders?: Record<string, string>;
  redaction?: RedactionReport;
  /** The new credential that the tool is known to answer with. It is masked in the rest. */
  minted?: string;
}

/** Masks the secrets in what a tool gave. It takes and gives plain data, so that a worker thread can run it. */
export function cleanOutput(output: ToolOutput, secrets: string[], _settings: ToolSettings): CleanOutput {
  const result = redactSecrets(output.result, secrets);
  const attachments = output.attachments && redactSecrets(output.attachments, secrets);
  const extras = output.extras && redactSecrets(output.extras, secrets);
  const told = extras?.value as Extras | undefined;
  const count = result.count + (attachments?.count ?? 0) + (extras?.count ?? 0);
  return {
    result: result.value,
    resultText: result.text,
    attachments: attachments?.value as Attachment[] | undefined,
    upstreamText: told?.upstream_text,
    upstreamHeaders: told?.upstream_headers,
    redaction: count > 0 ? { count, reason: "The answer held the service's credential." } : undefined,
  };
}
