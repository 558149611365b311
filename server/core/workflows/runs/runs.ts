import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { logger } from "@/server/platform/logger";
import type { CancelSignal } from "@/server/platform/outbound/cancellation";
import type { Core } from "../../core";
import { Drive } from "./drive";
import { runLimits } from "./limits";
import { isLive, type LiveRun, type Run } from "./run";
import { findDueRuns, leaseEnd, leaseRun, loadRun } from "./run-rows";
import { dropPieces } from "./step-results";

const heartbeatMs = (runLimits.leaseSeconds * 1000) / 4;
/** How soon it sees what another replica left, or a change that didn't wake it. */
const lookAgainMs = 1000;
const dueRunsInTurn = 32;
/** Queued runs start a few at a time, so that calls get their turns. One that is slow to end makes way for the next. */
const [startingAtOnce, startingMs] = [2, 50];
const [firstPollMs, longestPollMs] = [10, 250];

/** Takes up the runs that are due, and holds their leases while this replica drives them. */
export class Runs {
  private core!: Core;
  private readonly holder = newId();
  private readonly drives = new Map<string, Drive>();
  private readonly starting = new Set<Promise<void>>();
  private heartbeat: NodeJS.Timeout | undefined;
  private alarm: NodeJS.Timeout | undefined;
  private looking: Promise<void> | undefined;
  private mustLookAgain = false;
  /** A due run waits for a drive to end. */
  private hasPassedOver = false;
  private stopping: Promise<void> | undefined;

  start(core: Core): void {
    this.core = core;
    this.looking = this.freeLeases().then(() => this.look());
  }

  /** Hands each run back at once, but for a write in flight, which gets `graceSeconds` to answer. */
  stop(graceSeconds = 0): Promise<void> {
    return (this.stopping ??= this.handOver(graceSeconds));
  }

  /** For when a run has become due. */
  wake(): void {
    this.mustLookAgain = true;
    this.looking ??= this.look();
  }

  hasRoomFor(organizationId: string): boolean {
    const { size } = this.drives;
    if (this.stopping || size >= runLimits.runsAtOnce) return false;
    const most = runLimits.runsAtOncePerOrganization;
    return (
      size < most || [...this.drives.values()].filter(({ run }) => run.organizationId === organizationId).length < most
    );
  }

  newLease() {
    return { holder: this.holder, dueAt: leaseEnd() };
  }

  /** For a run whose row holds this replica's lease. A second drive would share that lease, and so write twice. */
  drive(run: LiveRun, isNew = false): void {
    if (this.drives.has(run.id)) return;
    const drive = new Drive(this.core, run, isNew, () => {
      this.drives.delete(run.id);
      if (this.drives.size === 0) {
        clearInterval(this.heartbeat);
        this.heartbeat = undefined;
      }
      if (this.hasPassedOver || run.dueAt) this.wake();
    });
    this.drives.set(run.id, drive);
    this.heartbeat ??= setInterval(() => void this.renewLeases().catch(warn), heartbeatMs).unref();
    if (this.stopping) drive.halt();
  }

  /** Takes up a run that somebody waits for, ahead of the queue. If this replica has it, it is told of a cancellation. */
  async attend(organizationId: string, id: string, isCancelled = false): Promise<void> {
    const drive = this.drives.get(id);
    if (isCancelled) drive?.halt();
    if (drive || !this.hasRoomFor(organizationId)) this.wake();
    else await this.take(organizationId, id);
  }

  /** The run once it is `settled`, or as it stands when the time is up. */
  async follow(
    { organizationId, id }: Pick<Run, "organizationId" | "id">,
    { waitMs, signal }: { waitMs: number; signal?: CancelSignal },
    isSettled = (run: Run) => run.status !== "running",
  ): Promise<Run | undefined> {
    const deadline = performance.now() + waitMs;
    const leftMs = () => (this.stopping || signal?.aborted ? 0 : deadline - performance.now());
    for (let pollMs = firstPollMs; ; pollMs = Math.min(pollMs * 2, longestPollMs)) {
      const drive = this.drives.get(id);
      const isOwn = drive?.run.organizationId === organizationId;
      if (isOwn && leftMs() > 0) await within(drive.done, leftMs());
      // Only here are the results of an organization that stores no payloads.
      if (isOwn && drive.isOver) return drive.run;
      const run = await loadRun(this.core, organizationId, id);
      if (!run || isSettled(run) || leftMs() <= 0) return run;
      await sleep(Math.min(pollMs, leftMs()));
    }
  }

  private async take(organizationId: string, id: string): Promise<void> {
    const run = await leaseRun(this.core, organizationId, id, this.holder);
    if (!run || this.drives.has(id)) return;
    if (isLive(run)) this.drive(run);
    else await dropPieces(this.core, run);
  }

  private async look(): Promise<void> {
    let nextMs: number | undefined;
    try {
      do {
        this.mustLookAgain = this.hasPassedOver = false;
        nextMs = await this.untilNextDue();
        if (nextMs === 0) nextMs = (await this.takeDue()) ? 0 : lookAgainMs;
        // eslint-disable-next-line @typescript-eslint/no-unnecessary-condition -- wake() sets it meanwhile
      } while ((nextMs === 0 || this.mustLookAgain) && !this.stopping);
    } catch (error) {
      nextMs = lookAgainMs;
      if (!this.stopping) warn(error);
    }
    this.looking = undefined;
    clearTimeout(this.alarm);
    // With no other replica and nothing to come, only a start can make a run due.
    if (this.core.database.kind === "postgresql") nextMs ??= lookAgainMs;
    const isSet = nextMs !== undefined && !this.stopping;
    this.alarm = isSet ? setTimeout(() => this.wake(), Math.min(nextMs ?? 0, lookAgainMs)).unref() : undefined;
  }

  private async untilNextDue(): Promise<number | undefined> {
    if (this.stopping) return undefined;
    const next = await this.core.database.client.workflowRun.findFirst({
      where: { dueAt: { not: null } },
      orderBy: { dueAt: "asc" },
      select: { dueAt: true },
    });
    return next?.dueAt ? Math.max(0, next.dueAt.getTime() - Date.now()) : undefined;
  }

  /** False if there was room for none. */
  private async takeDue(): Promise<boolean> {
    let hasTaken = false;
    this.hasPassedOver = this.drives.size >= runLimits.runsAtOnce;
    if (this.hasPassedOver) return false;
    for (const { id, organizationId } of await findDueRuns(this.core, dueRunsInTurn)) {
      if (this.starting.size >= startingAtOnce) await Promise.race(this.starting);
      if (this.drives.has(id) || !this.hasRoomFor(organizationId)) {
        this.hasPassedOver = true;
        continue;
      }
      hasTaken = true;
      await this.take(organizationId, id);
      const start: Promise<void> = within(this.drives.get(id)?.done, startingMs).then(
        () => void this.starting.delete(start),
      );
      this.starting.add(start);
    }
    return hasTaken;
  }

  /** Halts the runs that were cancelled on another replica, or taken over by one. */
  private async renewLeases(): Promise<void> {
    const drives = [...this.drives];
    const held = await this.core.database.client.workflowRun.updateManyAndReturn({
      where: { id: { in: drives.map(([id]) => id) }, holder: this.holder },
      data: { dueAt: leaseEnd() },
      select: { id: true, status: true },
    });
    const running = new Set(held.filter(({ status }) => status === "running").map(({ id }) => id));
    for (const [id, drive] of drives) if (!running.has(id)) drive.halt();
  }

  /** The data folder's lock rules out other replicas, so any holder has died. */
  private async freeLeases(): Promise<void> {
    const { kind, client } = this.core.database;
    if (kind !== "sqlite") return;
    const where = { dueAt: { not: null }, holder: { not: null }, NOT: { holder: this.holder } };
    await client.workflowRun.updateMany({ where, data: { holder: null, dueAt: new Date() } }).catch(warn);
  }

  private async handOver(graceSeconds: number): Promise<void> {
    clearTimeout(this.alarm);
    for (const drive of this.drives.values()) drive.halt();
    await this.looking;
    const allDone = () => Promise.all([...this.drives.values()].map(({ done }) => done));
    await within(allDone(), graceSeconds * 1000);
    for (const drive of this.drives.values()) drive.cutOff();
    await allDone();
  }
}

async function within(work: Promise<unknown> | undefined, limitMs: number): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, limitMs)))]);
  clearTimeout(timer);
}

const warn = (error: unknown) => logger.warn({ cause: messageOf(error) }, "Workflow runs could not be kept up");
