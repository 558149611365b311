import { digest } from "@/server/platform/crypto/tokens";
import type { SearchLesson } from "@/server/platform/database/generated/sqlite/client";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { Catalog, CatalogTool } from "../../catalog/catalog";
import type { Core } from "../../core";
import type { Caller } from "../../identity/caller";
import type { Hit } from "../ranking/ranking";
import { termsOf } from "../search-index";
import { KeptRows } from "../tuning/kept-rows";
import { learningLimits } from "../tuning/limits";
import { maxUses, type Lesson } from "./lessons";
import { Memory } from "./memory";
import { RecentSearches } from "./recent-searches";
import { ReplicaNotes } from "./replica-notes";

type Note = { callerId: string; terms: string; shownToolIds: string[] } | { organizationId: string; lesson: Lesson };

/** Of a longer page, only these count as shown. */
const maxShown = 20;

const callerIdOf = ({ key, member }: Caller) => key?.id ?? member.id;

const warn = (error: unknown) => logger.warn({ cause: messageOf(error) }, "Learning from use met a fault");

/** Which tools were run after which searches, inside each organization. */
export class Learning {
  private core!: Core;
  private secret = "";
  private unsaved!: KeptRows<SearchLesson>;
  private notes: ReplicaNotes<Note> | undefined;
  private readonly recent = new RecentSearches();
  /** Of the organizations that learn, and have searched here. */
  private readonly memories = new Map<string, Memory>();

  start(core: Core): void {
    this.core = core;
    this.secret = core.keyring.secretFor("search terms");
    this.unsaved = new KeptRows(
      core.database,
      "SearchLesson",
      `"uses" = excluded."uses", "lastAt" = excluded."lastAt"`,
    );
    if (core.database.kind === "postgresql") this.notes = new ReplicaNotes(core.tenants, (note) => this.hear(note));
  }

  stop(): Promise<void> {
    this.notes?.stop();
    return this.save();
  }

  save(): Promise<void> {
    return this.unsaved.save();
  }

  /** Factors for the scores of tools that were run after like searches. They only reorder what the search finds. */
  async nudgesFor(
    organizationId: string,
    catalog: Catalog,
    query: string,
  ): Promise<Map<CatalogTool, number> | undefined> {
    const memory = await this.memoryOf(organizationId);
    if (memory?.isDue) memory.read(() => this.save()).catch(warn);
    if (!memory?.lessons.size) return undefined;
    const nudges = new Map<CatalogTool, number>();
    for (const [toolId, factor] of memory.lessons.nudges(this.termsOf(organizationId, query), Date.now())) {
      const tool = catalog.toolsById.get(toolId);
      if (tool) nudges.set(tool, factor);
    }
    return nudges;
  }

  noteSearch(caller: Caller, query: string, shown: readonly Hit[]): void {
    const organizationId = caller.organization.id;
    if (!this.memories.has(organizationId)) return;
    const callerId = callerIdOf(caller);
    const terms = () => this.termsOf(organizationId, query).join(" ");
    const shownToolIds = shown.slice(0, maxShown).map(({ tool }) => tool.id);
    this.recent.add(callerId, { terms, shownToolIds });
    this.notes?.tell(`${callerId} ${query}`, () => ({ callerId, terms: terms(), shownToolIds }));
  }

  noteSuccess(caller: Caller, tool: CatalogTool): void {
    const terms = this.recent.claim(callerIdOf(caller), tool.id)?.terms();
    if (terms) this.learn(caller.organization.id, { memberId: caller.member.id, terms, toolId: tool.id }).catch(warn);
  }

  private async learn(organizationId: string, subject: Omit<Lesson, "uses" | "lastMs">): Promise<void> {
    const memory = await this.memoryOf(organizationId);
    if (!memory) return;
    const uses = Math.min((memory.lessons.find(subject)?.uses ?? 0) + 1, maxUses);
    const lesson = { ...subject, uses, lastMs: Date.now() };
    const id = digest(`${subject.memberId} ${subject.toolId} ${subject.terms}`);
    memory.add(lesson);
    this.unsaved.put({ id, organizationId, ...subject, uses, lastAt: new Date(lesson.lastMs) });
    this.notes?.tell(id, () => ({ organizationId, lesson }));
  }

  private hear(note: Note): void {
    if ("lesson" in note) this.memories.get(note.organizationId)?.add(note.lesson);
    else this.recent.add(note.callerId, { terms: () => note.terms, shownToolIds: note.shownToolIds });
  }

  /** Keyed digests, so that neither the database nor another organization's rows tell what was searched for. */
  private termsOf(organizationId: string, query: string): string[] {
    return termsOf(query)
      .slice(0, learningLimits.termsPerSearch)
      .map((term) => digest(`${term} ${organizationId} ${this.secret}`).slice(0, 8))
      .sort();
  }

  /** Undefined while the organization has learning off. */
  private memoryOf(organizationId: string): Promise<Memory | undefined> {
    return this.core.tenants.cached(organizationId, "search", "learning", async (rows) => {
      const { learns = true, forgottenAt } = (await rows.searchSettings.findFirst()) ?? {};
      if (!learns) return void this.memories.delete(organizationId);
      const forgottenMs = forgottenAt?.getTime() ?? 0;
      const held = this.memories.get(organizationId);
      const memory = held && held.forgottenMs >= forgottenMs ? held : new Memory(rows, forgottenMs);
      this.memories.set(organizationId, memory);
      // A search goes on without lessons, until they are read again.
      await memory.firstRead.catch(warn);
      return memory;
    });
  }
}
