import { z } from "zod";
import { isJsonObject, type JsonObject } from "@/server/platform/json";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { mapInTurns } from "@/server/platform/pacing";
import { outlineAction } from "@/server/providers/connectors/definitions";
import { expectedAuth } from "@/server/providers/credential";
import { maxInlineBytes } from "@/server/providers/payload";
import type { ImportedTools, Upstream, UpstreamEvents } from "@/server/providers/provider";
import { parseRelayed, readRelayed, readRelayedOutput } from "@/server/providers/relayed-reply";
import type { Carrier } from "../catalog/service-link";
import type { AgentName } from "./copies";
import type { Dispatcher } from "./dispatcher";
import { networkLimits } from "./limits";
import type { SentAccess } from "./protocol";

const progressReport = z.object({ progress: z.number(), total: z.number().optional(), message: z.string().optional() });

const toolDefinition = z.object({
  sourceName: z.string(),
  description: z.string(),
  effect: z.enum(["read", "write"]),
  deprecated: z.boolean().optional(),
  inputSchema: z.custom<JsonObject>(isJsonObject),
  binding: z.unknown(),
  declared: z
    .object({
      tags: z.array(z.string()),
      version: z.string().optional(),
      outputSchema: z.custom<JsonObject>(isJsonObject).optional(),
    })
    .optional(),
});

export const listingHead = z.object({
  title: z.string().optional(),
  description: z.string().optional(),
  warnings: z.array(z.string()),
  security: z.object({ isRequired: z.boolean(), schemes: z.array(expectedAuth) }).optional(),
});

function* linesIn(bytes: Buffer): Generator<Buffer, void> {
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf("\n", start);
    yield bytes.subarray(start, end === -1 ? undefined : end);
    start = end === -1 ? bytes.length : end + 1;
  }
}

/** Each tool is on a line of its own, so that thousands are read without holding up a call. */
export async function readListing<Head>(head: z.ZodType<Head>, bytes: Buffer) {
  const lines = linesIn(bytes);
  const first = readRelayed(head, lines.next().value ?? bytes);
  return { ...first, tools: await mapInTurns(lines, (line) => parseRelayed(toolDefinition, line)) };
}

/** A link whose calls a data-plane agent makes. What it resolves there never comes here. */
export class AgentLink implements Carrier {
  readonly secrets = [];
  private readonly named: { linkId: string; access: SentAccess; listens: boolean };
  private isUsed = false;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly agent: AgentName,
    { source, credential }: SentAccess,
    private readonly events?: UpstreamEvents,
  ) {
    this.named = { linkId: dispatcher.newId(), access: { source, credential }, listens: !!events };
  }

  call: Upstream["call"] = async ({ sourceName, effect, binding }, args, deadline, report) => {
    const tool = { sourceName, effect, binding, description: "", inputSchema: {} };
    const onProgress =
      report &&
      ((sent: unknown) => {
        const { data } = progressReport.safeParse(sent);
        if (data) report(data);
      });
    const task = { name: "call", ...this.use(), tool, args } as const;
    const bytes = await this.dispatcher.ask(this.agent, { task, deadline, onProgress });
    // An outline is for the gateway itself, and takes no road on which a worker would read it.
    if (bytes.length <= maxInlineBytes || sourceName === outlineAction) return readRelayedOutput(bytes);
    return { result: null, unread: { format: { kind: "relayed" }, chunks: [bytes] } };
  };

  async listTools(): Promise<ImportedTools> {
    const errand = {
      task: { name: "list", ...this.use() } as const,
      deadline: deadlineIn(networkLimits.importSeconds),
    };
    return readListing(listingHead, await this.dispatcher.ask(this.agent, errand));
  }

  close(): Promise<void> {
    if (this.isUsed) this.dispatcher.closeLink(this.agent, this.named.linkId);
    return Promise.resolve();
  }

  private use() {
    const { events, named } = this;
    if (events && !this.isUsed) this.dispatcher.watchLink(this.agent, named.linkId, () => events.onListChanged());
    this.isUsed = true;
    return named;
  }
}
