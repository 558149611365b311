import { randomBytes } from "node:crypto";
import type { WebSocket } from "ws";
import { canonicalJson } from "@/server/platform/canonical-json";
import { digest } from "@/server/platform/crypto/tokens";
import type { NetworkAgent } from "@/server/platform/database/generated/sqlite/client";
import { messageOf } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { logger } from "@/server/platform/logger";
import type { Core } from "../core";
import { Copies, type Copy, type Presence } from "./copies";
import { networkLimits } from "./limits";
import { fromAgent, maxHeadBytes, revokedCode, splitMessage, toMessage } from "./protocol";
import type { FromAgent, Hello, ToAgent } from "./protocol";
import { Relay, type Note } from "./relay";
import { Wire } from "./wire";

export interface Listener {
  onMessage(copy: Copy, head: FromAgent, body: Buffer): void;
  onLost(copy: Copy): void;
}

interface OwnLink {
  wire: Wire;
  agent: NetworkAgent;
  hasGreeted?: boolean;
  /** Once it is welcomed. */
  copy?: Copy;
  /** Other replicas' tasks that it has yet to answer. */
  relayedTasks: Set<string>;
  /** Those that were relayed since the last heartbeat. */
  noticeCount: number;
}

const beatsBetweenChecks = 3;

function readMessage(message: Buffer) {
  const { head, body } = splitMessage(message, maxHeadBytes);
  return { head: fromAgent.parse(head), body };
}

/** Whether a message may go on to another replica. An agent must not get to fill the database that carries it. */
function takeTurn(link: OwnLink, { kind, id }: FromAgent): boolean {
  if (kind === "reply") return link.relayedTasks.delete(id);
  return (kind === "changed" || link.relayedTasks.has(id)) && ++link.noticeCount <= networkLimits.noticesPerHeartbeat;
}

/** Holds the agents' sockets on this replica, knows those on the others, and passes each message on to whom it is for. */
export class Switchboard {
  readonly replicaId = randomBytes(8).toString("hex");
  readonly copies = new Copies();
  private readonly own = new Set<OwnLink>();
  /** Other replicas' copies, with the heartbeats since each was last heard of. */
  private readonly silences = new Map<Copy, number>();
  private readonly heldByOrganization = new Map<string, { bytes: number }>();
  private readonly relay: Relay;
  private heartbeat: NodeJS.Timeout | undefined;
  private beatCount = 0;
  private isStopped = false;

  constructor(
    private readonly core: Core,
    private readonly listener: Listener,
  ) {
    this.relay = new Relay(core, this.replicaId, (note, message) => this.hear(note, message));
    this.relay.tellAll({ kind: "who" });
    core.tenants.onStale("catalog", (organizationId) => void this.checkTokens(organizationId));
  }

  isFull({ id }: NetworkAgent): boolean {
    return [...this.own].filter(({ agent }) => agent.id === id).length >= networkLimits.copiesPerAgent;
  }

  accept(socket: WebSocket, agent: NetworkAgent): void {
    if (this.isStopped) return socket.terminate();
    const held = this.heldByOrganization.get(agent.organizationId) ?? { bytes: 0 };
    this.heldByOrganization.set(agent.organizationId, held);
    const wire = new Wire(socket, (message) => this.receive(link, message), held);
    const link: OwnLink = { agent, wire, relayedTasks: new Set(), noticeCount: 0 };
    this.own.add(link);
    this.keepBeating();
    void wire.closed.then(() => this.drop(link));
  }

  /** Cuts the links whose token is no longer their agent's, and notes that the others were seen. */
  async checkTokens(organizationId?: string): Promise<void> {
    const links = [...this.own].filter(({ agent }) => !organizationId || agent.organizationId === organizationId);
    const agents = new Map(links.map(({ agent }) => [agent.tokenHash, agent]));
    for (const agent of agents.values()) {
      if (await this.noteSeen(agent)) continue;
      for (const link of links.filter((one) => one.agent.tokenHash === agent.tokenHash)) {
        this.drop(link);
        link.wire.close(revokedCode);
      }
    }
  }

  /** For an agent whose token has just changed. The replicas that hold its sockets cut them. */
  forgetRelayed(agent: NetworkAgent): void {
    for (const copy of this.copies.of(agent)) if (!copy.isOwn) this.forget(copy);
  }

  /** Agents move to another replica, and close their link here once it has no task left. */
  async stop(graceMs: number): Promise<void> {
    this.isStopped = true;
    const wires = [...this.own].map(({ wire }) => wire);
    for (const wire of wires) wire.send("", toMessage({ kind: "leave", id: "" }));
    const impatience = setTimeout(() => wires.forEach((wire) => wire.fail("the gateway stopped")), graceMs);
    await Promise.all(wires.map(({ closed }) => closed));
    clearTimeout(impatience);
    clearInterval(this.heartbeat);
    await this.relay.flush();
  }

  /** Answers false for a token that is gone. While the database can't say, a link stays. */
  private async noteSeen({ id, organizationId, tokenHash }: NetworkAgent, more?: object): Promise<boolean> {
    const data = { lastSeenAt: new Date(), ...more };
    try {
      const { networkAgent } = this.core.tenants.rows(organizationId);
      return (await networkAgent.updateMany({ where: { id, tokenHash }, data })).count > 0;
    } catch (error) {
      logger.warn({ cause: messageOf(error) }, "A data-plane agent's token could not be checked");
      return true;
    }
  }

  private receive(link: OwnLink, message: Buffer): void {
    if (!this.own.has(link)) return;
    const { head, body } = readMessage(message);
    const { copy } = link;
    if (head.kind === "hello" && !link.hasGreeted) void this.welcome(link, head);
    if (head.kind === "hello" || !copy) return;
    if (head.kind === "draining") {
      if (copy.presence.isDraining) return;
      copy.presence.isDraining = true;
      return this.relay.tellAll({ kind: "present", presence: copy.presence });
    }
    const [replicaId = ""] = head.id.split(".");
    if (replicaId === this.replicaId) return this.listener.onMessage(copy, head, body);
    if (!/^[\da-f]{16}$/.test(replicaId) || !takeTurn(link, head)) return;
    const { id, organizationId } = copy.presence;
    const parts = head.kind === "reply" ? [message] : toMessage(head);
    this.relay.tell(replicaId, { kind: "from_agent", presence: { id, organizationId }, id: head.id }, parts);
  }

  private async welcome(link: OwnLink, { copyId, hostname, version, settings }: Hello): Promise<void> {
    const { agent, wire } = link;
    link.hasGreeted = true;
    // The token is checked again, since it may have been revoked while the socket opened.
    const report = { lastReport: JSON.stringify({ version, settings }), lastRefusal: null };
    if (!(await this.noteSeen(agent, report))) {
      wire.close(revokedCode);
      return;
    }
    if (!this.own.has(link)) return;
    const presence: Presence = {
      ...{ id: newId(), replicaId: this.replicaId, organizationId: agent.organizationId, name: agent.name },
      ...{ copyId, hostname, version, settingsDigest: digest(canonicalJson(settings)) },
      ...{ connectedAt: new Date().toISOString(), isDraining: false },
    };
    link.copy = {
      presence,
      taskCount: 0,
      isOwn: true,
      send: (head, body) => wire.send(head.id, toMessage(head, body)),
    };
    this.copies.add(link.copy);
    this.relay.tellAll({ kind: "present", presence });
    wire.send("", toMessage({ kind: "welcome", id: "" }));
  }

  private drop(link: OwnLink): void {
    const { copy, agent, wire } = link;
    if (!this.own.delete(link) || !copy) return;
    if (wire.fault) logger.warn({ agent: agent.name, cause: wire.fault }, "A data-plane agent's link was ended");
    this.forget(copy);
    this.relay.tellAll({ kind: "gone", presence: copy.presence });
    if (!this.isStopped) void this.noteSeen(agent);
  }

  private forget(copy: Copy): void {
    this.silences.delete(copy);
    this.copies.remove(copy);
    this.listener.onLost(copy);
  }

  private hear(note: Note, message: Buffer): void {
    if (note.kind === "who") return this.announce();
    const copy = this.copies.get(note.presence.id);
    if (note.kind === "present") return this.notePresent(copy, note.presence);
    if (!copy) return;
    if (note.kind === "to_agent") return this.passOn(copy, note, message);
    if (note.kind === "gone") return this.forget(copy);
    const { head, body } = readMessage(message);
    this.listener.onMessage(copy, head, body);
  }

  private passOn(copy: Copy, { id, isTask }: { id: string; isTask?: boolean }, message: Buffer): void {
    const link = [...this.own].find((one) => one.copy === copy);
    link?.relayedTasks[isTask ? "add" : "delete"](id);
    link?.wire.send(id, [message]);
  }

  private notePresent(known: Copy | undefined, presence: Presence): void {
    const { id: copyId, organizationId, replicaId } = presence;
    const to = { kind: "to_agent", presence: { id: copyId, organizationId } } as const;
    const send = (head: ToAgent, body?: Uint8Array) =>
      this.relay.tell(replicaId, { ...to, id: head.id, isTask: head.kind === "task" }, toMessage(head, body));
    const copy = known ?? { presence, taskCount: 0, isOwn: false, send };
    if (known) known.presence.isDraining ||= presence.isDraining;
    else this.copies.add(copy);
    this.silences.set(copy, 0);
    this.keepBeating();
  }

  private announce(): void {
    for (const { copy } of this.own) if (copy) this.relay.tellAll({ kind: "present", presence: copy.presence });
  }

  /** A gateway with no agent has no timer. */
  private keepBeating(): void {
    this.heartbeat ??= setInterval(() => {
      this.announce();
      for (const link of this.own) link.noticeCount = 0;
      if (++this.beatCount % beatsBetweenChecks === 0) void this.checkTokens();
      for (const [copy, beats] of this.silences)
        if (beats < networkLimits.missedHeartbeats) this.silences.set(copy, beats + 1);
        else this.forget(copy);
      if (this.own.size + this.silences.size > 0) return;
      clearInterval(this.heartbeat);
      this.heartbeat = undefined;
    }, networkLimits.heartbeatMs).unref();
  }
}
