import { LRUCache } from "lru-cache";
import { describeSize } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import { Cancellation } from "@/server/platform/outbound/cancellation";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { toStdioSource } from "../../catalog/stdio-source";
import { redactProgress } from "../../redaction/redaction";
import { importResolved, rereadResolved } from "../import-resolved";
import { networkLimits } from "../limits";
import { toMessage, type FromAgent, type SentAccess, type Task, type ToAgent } from "../protocol";
import { holdsReference, partsOf, type Resolver } from "../resolver";
import { ResolvingLink } from "../resolving-link";
import { requireListed, type AllowedProgram } from "./programs";
import { errorReply, listingReply, outputReply } from "./replies";

interface Errand {
  body: Buffer;
  deadline: Deadline;
  report?: (progress: unknown) => void;
}

type Send = (id: string, parts: Uint8Array[]) => void;

/** Every address in its network is open to it, as far as its allow list goes. */
const ownAccess = (access: SentAccess) => ({ ...access, allowPrivateNetwork: true });

/** Does what the gateway asks over one link, and holds the services' links that this takes. */
export class Session {
  private readonly running = new Map<string, Cancellation>();
  private readonly closing = new Set<Promise<unknown>>();
  private readonly links = new LRUCache<string, { link: ResolvingLink; isMasked: boolean }>({
    max: networkLimits.linksPerCopy,
    // A replica that has died closes none of its own.
    ttl: networkLimits.idleLinkMs,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: ({ link }) => {
      const closed = link
        .close()
        .catch(() => undefined)
        .finally(() => this.closing.delete(closed));
      this.closing.add(closed);
    },
  });

  constructor(
    private readonly resolver: Resolver,
    private readonly programs: AllowedProgram[],
    private readonly send: Send,
  ) {}

  get isIdle(): boolean {
    return this.running.size === 0;
  }

  handle(head: ToAgent, body: Buffer): void {
    if (head.kind === "task") void this.answer(head, body);
    if (head.kind === "cancel") this.running.get(head.id)?.abort();
    if (head.kind === "close") this.links.delete(head.id);
  }

  /** Nobody is left to hear its tasks' answers. */
  async end(): Promise<void> {
    for (const cancellation of this.running.values()) cancellation.abort();
    this.links.clear();
    await Promise.all(this.closing);
  }

  private tell(head: FromAgent, body?: Uint8Array): void {
    this.send(head.id, toMessage(head, body));
  }

  private async answer({ id, task, seconds, leftMs, wantsProgress }: ToAgent & { kind: "task" }, body: Buffer) {
    const signal = new Cancellation();
    this.running.set(id, signal);
    const deadline = { at: performance.now() + leftMs, seconds, signal };
    const report = wantsProgress
      ? (progress: unknown) => this.tell({ kind: "progress", id, report: progress })
      : undefined;
    const reply = await this.run(task, { body, deadline, report })
      .then(requireSendable)
      .catch(async (error: unknown) => errorReply(explain(error), []));
    if (!signal.aborted) this.tell({ kind: "reply", id }, reply);
    this.running.delete(id);
  }

  private async run(task: Task, errand: Errand): Promise<Uint8Array> {
    if (task.name === "call" || task.name === "list") return this.useLink(task, errand);
    if (task.name === "check") {
      this.resolver.check(task.parts);
      return Buffer.from("{}");
    }
    const { listing, secrets } =
      task.name === "import"
        ? await this.import(task, errand)
        : await rereadResolved(this.resolver, task.source, task.credential);
    return listingReply(listing, secrets);
  }

  private async import({ input, current, hasSpec }: Task & { name: "import" }, { body, report }: Errand) {
    const before = current?.source.kind === "stdio" ? current.source : undefined;
    if (input.kind === "stdio" || input.command) requireListed(this.programs, toStdioSource(input, before));
    const own = { ...input, spec: hasSpec ? body : undefined, allow_private_network: true, report };
    const { listing, secrets } = await importResolved(this.resolver, own, current && ownAccess(current));
    // Nobody can sign in through an agent.
    return { listing: { ...listing, app: undefined }, secrets };
  }

  private async useLink(task: Task & { name: "call" | "list" }, { deadline, report }: Errand) {
    const { link, isMasked } = this.linkFor(task);
    // The gateway masks what it has stored itself, and says so.
    const hidden = () => (isMasked ? link.secrets : []);
    try {
      if (task.name === "list") return await listingReply(await link.listTools(), hidden());
      const output = await link.call(
        task.tool,
        task.args,
        deadline,
        report && redactProgress(report, () => link.secrets),
      );
      return await outputReply(output, hidden());
    } catch (error) {
      return errorReply(explain(error), hidden());
    }
  }

  private linkFor({ linkId: id, access, listens }: Task & { name: "call" | "list" }) {
    const known = this.links.get(id);
    if (known) return known;
    if (access.source.kind === "stdio") requireListed(this.programs, access.source);
    const events = listens ? { onListChanged: () => this.tell({ kind: "changed", id }) } : undefined;
    const opened = {
      link: new ResolvingLink(ownAccess(access), this.resolver, events),
      isMasked: holdsReference(partsOf(access)) || access.credential?.type === "client_credentials",
    };
    this.links.set(id, opened);
    return opened;
  }
}

function requireSendable(reply: Uint8Array): Uint8Array {
  if (reply.length <= networkLimits.messageBytes) return reply;
  const message = `The result is over a data-plane agent's limit of ${describeSize(networkLimits.messageBytes)}. Ask for less.`;
  throw new ToolgateError("TOO_LARGE", message, { sent: true }, { fault: "upstream" });
}

function explain(thrown: unknown): ToolgateError {
  const error = toToolgateError(thrown);
  if (error === thrown) return error;
  const message = error.message.replace("Toolgate", "The data-plane agent").replace("the server's log", "its log");
  return new ToolgateError(error.code, message, { ...error.details, sent: true });
}
