import { setTimeout as sleep } from "node:timers/promises";
import { ToolgateError } from "@/server/platform/errors";
import { watchDeadline, type Deadline } from "@/server/platform/outbound/exchange";
import type { Core } from "../core";
import { keyOf, type AgentName, type Copy } from "./copies";
import { networkLimits } from "./limits";
import type { FromAgent, Task } from "./protocol";
import { Switchboard, type Listener } from "./switchboard";

export interface Errand {
  task: Task;
  body?: Uint8Array;
  deadline: Deadline;
  /** Gets what the agent sent, unchecked. */
  onProgress?: (report: unknown) => void;
}

interface Waiting extends Pick<Errand, "onProgress"> {
  copy: Copy;
  settle: (outcome: Buffer | ToolgateError) => void;
}

// The agent's own timeout should come first, since it knows whom it waited for and whether anything was sent.
const lateReplyMs = 1000;
const retryAfterSeconds = 5;

const peerOf = ({ name }: AgentName) => `The data-plane agent \`${name}\``;

/** Gives tasks to data-plane agents, and waits for their answers. A task is sent once, whatever happens. */
export class Dispatcher implements Listener {
  readonly switchboard: Switchboard;
  private readonly waiting = new Map<string, Waiting>();
  private readonly listChanges = new Map<string, () => void>();
  private readonly graceEndsAt = performance.now() + networkLimits.startGraceMs;
  private lastId = 0;

  constructor(private readonly core: Core) {
    this.switchboard = new Switchboard(core, this);
  }

  newId(): string {
    return `${this.switchboard.replicaId}.${++this.lastId}`;
  }

  /** Resolves with the bytes of the answer. */
  ask(agent: AgentName, errand: Errand): Promise<Buffer> {
    const { task, body, deadline, onProgress } = errand;
    const copy = this.switchboard.copies.choose(agent);
    if (!copy) return this.askOffline(agent, errand);
    const id = this.newId();
    return new Promise((resolve, reject) => {
      let isSent = false;
      const settle = (outcome: Buffer | ToolgateError) => {
        unwatch();
        this.waiting.delete(id);
        copy.taskCount--;
        if (outcome instanceof ToolgateError) reject(outcome);
        else resolve(outcome);
      };
      const giveUp = (error: ToolgateError) => {
        settle(error);
        copy.send({ kind: "cancel", id });
      };
      const unwatch = watchDeadline(
        { ...deadline, at: deadline.at + lateReplyMs },
        peerOf(agent),
        () => isSent,
        giveUp,
      );
      const timing = { seconds: deadline.seconds, leftMs: Math.round(deadline.at - performance.now()) };
      this.waiting.set(id, { copy, settle, onProgress });
      copy.taskCount++;
      isSent = true;
      copy.send({ kind: "task", id, task, ...timing, wantsProgress: !!onProgress }, body);
    });
  }

  watchLink(agent: AgentName, linkId: string, onListChanged: () => void): void {
    this.listChanges.set(`${keyOf(agent)} ${linkId}`, onListChanged);
  }

  closeLink(agent: AgentName, id: string): void {
    this.listChanges.delete(`${keyOf(agent)} ${id}`);
    for (const copy of this.switchboard.copies.of(agent)) copy.send({ kind: "close", id });
  }

  onMessage(copy: Copy, head: FromAgent, body: Buffer): void {
    if (head.kind === "changed") return this.listChanges.get(`${keyOf(copy.presence)} ${head.id}`)?.();
    const waiting = this.waiting.get(head.id);
    // Ids can be guessed, and an agent answers only for what it was asked.
    if (waiting?.copy !== copy) return;
    if (head.kind === "progress") waiting.onProgress?.(head.report);
    else waiting.settle(body);
  }

  onLost(lost: Copy): void {
    const message = `${peerOf(lost.presence)} lost its link to the gateway before it answered.`;
    const details = { reason: "agent_lost", network_agent: lost.presence.name, sent: true };
    for (const { copy, settle } of this.waiting.values())
      if (copy === lost) settle(new ToolgateError("UPSTREAM_ERROR", message, details, { retryable: true }));
  }

  private async askOffline(agent: AgentName, errand: Errand): Promise<Buffer> {
    const { organizationId, name } = agent;
    const row = await this.core.tenants.cached(organizationId, "catalog", `network agent ${name}`, (rows) =>
      rows.networkAgent.findFirst({ where: { name }, select: { tokenHash: true, lastReport: true } }),
    );
    // Resumed runs and missed schedules call at once after a restart, which is no fault of the agent's.
    const { copies } = this.switchboard;
    const waitUntil = row?.tokenHash && row.lastReport ? Math.min(this.graceEndsAt, errand.deadline.at) : 0;
    while (!copies.hasHeardOf(agent) && performance.now() < waitUntil) await sleep(50);
    if (copies.serving(agent).length > 0) return this.ask(agent, errand);

    const page = `${this.core.publicUrl}/networks`;
    const [state, step] = row?.tokenHash
      ? [
          "is down (no copy of it is connected)",
          `Start \`toolgate agent\` in its network. Admins see its health at ${page}`,
        ]
      : ["was revoked", `An owner can give it a new token at ${page}`];
    // With a time to wait, these failures don't hold calls back once the agent has returned.
    const details = {
      reason: "agent_offline",
      network_agent: name,
      sent: false,
      retry_after_seconds: retryAfterSeconds,
    };
    const message = `${peerOf(agent)} ${state}, so nothing was sent. ${step}`;
    throw new ToolgateError("UPSTREAM_ERROR", message, details, { retryable: true });
  }
}
