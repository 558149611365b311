import { Mutex } from "async-mutex";
import type { Client } from "@/server/platform/database/database";
import { letCallsFinish, mapInTurns } from "@/server/platform/pacing";
import type { Tenants, Topic } from "../tenancy/tenants";
import { skillOf, type Skill } from "./access";
import { WordIndex } from "./word-index";

const rowsPerQuery = 250;
// What a message to the other replicas has room for.
export const maxNamedSkills = 100;

/** The topics of a change to these skills. */
export const topicsOf = (ids: string[]): Topic[] =>
  ids.length > maxNamedSkills ? ["skills"] : ids.map((id) => `skills/${id}` as const);

/** What a list is filtered and ordered by. Each has one shape, which makes a scan many times faster than over rows. */
function shelve(skill: Skill) {
  return {
    skill,
    id: skill.id,
    organizationId: skill.organizationId,
    ownerId: skill.ownerId,
    visibility: skill.visibility,
    grants: skill.grants,
    useCount: skill.useCount,
    createdMs: skill.createdAt.getTime(),
    updatedMs: skill.updatedAt.getTime(),
    sortName: skill.name.normalize("NFKD").toLowerCase(),
  };
}

export type ShelvedSkill = ReturnType<typeof shelve>;

/** Some skills' rows in memory. A change costs only the rows that it changed. */
export class Shelf {
  /** About oldest first. A skill that is gone leaves a gap. */
  readonly slots: (ShelvedSkill | undefined)[] = [];
  readonly staleIds = new Set<string>();
  index: WordIndex | undefined;
  private readonly slotsById = new Map<string, number>();
  private readonly turn = new Mutex();
  private isLoaded = false;

  constructor(
    private readonly client: Client,
    private readonly where: { organizationId: string } | { visibility: "public" },
  ) {}

  /** The index is built by the first search. */
  refresh(isSearching: boolean): Promise<void> {
    return this.turn.runExclusive(async () => {
      if (!this.isLoaded) await this.load();
      const ids = [...this.staleIds];
      while (ids.length > 0) {
        await this.reload(ids.splice(0, rowsPerQuery));
        if (ids.length > 0) await letCallsFinish(0);
      }
      if (!isSearching || this.index) return;
      const index = new WordIndex();
      await mapInTurns(this.slots, (shelved, slot) => shelved && index.add(slot, shelved.skill));
      this.index = index;
    });
  }

  private async load(): Promise<void> {
    for (let lastId: string | undefined = ""; lastId !== undefined;) {
      if (lastId) await letCallsFinish(0);
      const where: object = { ...this.where, id: { gt: lastId } };
      const rows = await this.client.skill.findMany({ where, orderBy: { id: "asc" }, take: rowsPerQuery });
      for (const row of rows) this.put(row.id, skillOf(row));
      lastId = rows[rowsPerQuery - 1]?.id;
    }
    this.isLoaded = true;
  }

  private async reload(ids: string[]): Promise<void> {
    // First, so that a change that comes during the query marks its skill again.
    for (const id of ids) this.staleIds.delete(id);
    try {
      const rows = await this.client.skill.findMany({ where: { ...this.where, id: { in: ids } } });
      const found = new Map(rows.map((row) => [row.id, skillOf(row)]));
      await mapInTurns(ids, (id) => this.put(id, found.get(id)));
    } catch (error) {
      for (const id of ids) this.staleIds.add(id);
      throw error;
    }
  }

  private put(id: string, skill: Skill | undefined): void {
    const slot = this.slotsById.get(id) ?? this.slots.length;
    const before = this.slots[slot]?.skill;
    if (!before && !skill) return;
    if (before?.name !== skill?.name || before?.summary !== skill?.summary) {
      if (before) this.index?.remove(slot, before);
      if (skill) this.index?.add(slot, skill);
    }
    this.slotsById.set(id, slot);
    this.slots[slot] = skill && shelve(skill);
  }
}

// Stands where an organization's id does.
const everyone = "public";
const maxStaleIds = 20_000;

/** Each organization's shelf, and the one of the instance's public skills. */
export class Shelves {
  private readonly shelves = new Map<string, { shelf: Shelf; era: object }>();

  constructor(
    private readonly client: Client,
    private readonly tenants: Tenants,
  ) {
    tenants.onStale("skills", (organizationId, skillId) => {
      for (const holder of [organizationId, everyone]) {
        const staleIds = this.shelves.get(holder)?.shelf.staleIds;
        if (skillId && staleIds && staleIds.size < maxStaleIds) staleIds.add(skillId);
        else this.shelves.delete(holder);
      }
    });
  }

  /** Up to date with every change that has been acknowledged. With no organization, the public one. */
  async of(organizationId: string | undefined, isSearching: boolean): Promise<Shelf> {
    const holder = organizationId ?? everyone;
    // The cache forgets this when changes may have gone unheard.
    const era = await this.tenants.cached(holder, "skills", "era", () => Promise.resolve({}));
    let held = this.shelves.get(holder);
    if (held?.era !== era) {
      held = { era, shelf: new Shelf(this.client, organizationId ? { organizationId } : { visibility: "public" }) };
      this.shelves.set(holder, held);
    }
    await held.shelf.refresh(isSearching);
    return held.shelf;
  }
}
