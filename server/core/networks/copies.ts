import type { Hello, ToAgent } from "./protocol";

/** A data-plane agent, as a service names it. */
export interface AgentName {
  organizationId: string;
  name: string;
}

export const keyOf = ({ organizationId, name }: AgentName) => `${organizationId} ${name}`;

/** What every replica knows of one copy's link. It is small enough for a note. */
export interface Presence extends AgentName, Pick<Hello, "copyId" | "hostname" | "version"> {
  /** Of this link. A copy that reconnects gets another. */
  id: string;
  replicaId: string;
  settingsDigest: string;
  connectedAt: string;
  /** It finishes its tasks, and gets no more. */
  isDraining: boolean;
}

export interface Copy {
  presence: Presence;
  taskCount: number;
  /** Its socket is this replica's. */
  isOwn: boolean;
  send(head: ToAgent, body?: Uint8Array): void;
}

/** The copies that are connected, to this replica or another. */
export class Copies {
  private readonly byId = new Map<string, Copy>();
  private readonly byAgent = new Map<string, Copy[]>();
  private turn = 0;

  get(id: string): Copy | undefined {
    return this.byId.get(id);
  }

  of(agent: AgentName): Copy[] {
    return this.byAgent.get(keyOf(agent)) ?? [];
  }

  /** Whether any copy has been connected since this replica started. */
  hasHeardOf(agent: AgentName): boolean {
    return this.byAgent.has(keyOf(agent));
  }

  serving(agent: AgentName): Copy[] {
    return this.of(agent).filter(({ presence }) => !presence.isDraining);
  }

  add(copy: Copy): void {
    const { presence } = copy;
    const others = this.of(presence);
    // It has given up its earlier link, which may be dead without anyone here knowing yet.
    for (const { presence: other } of others)
      if (other.copyId === presence.copyId) (other.id < presence.id ? other : presence).isDraining = true;
    this.byId.set(presence.id, copy);
    this.byAgent.set(keyOf(presence), [...others, copy]);
  }

  remove(copy: Copy): void {
    const { presence } = copy;
    const others = this.of(presence).filter((one) => one !== copy);
    this.byId.delete(presence.id);
    this.byAgent.set(keyOf(presence), others);
  }

  /** The least busy, in turns among equals. One of this replica's own is preferred, since a relay costs more. */
  choose(agent: AgentName): Copy | undefined {
    const serving = this.serving(agent);
    const near = serving.some(({ isOwn }) => isOwn) ? serving.filter(({ isOwn }) => isOwn) : serving;
    const least = Math.min(...near.map(({ taskCount }) => taskCount));
    const idlest = near.filter(({ taskCount }) => taskCount === least);
    return idlest[this.turn++ % idlest.length];
  }
}
