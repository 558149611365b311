import type { CatalogTool } from "../../catalog/catalog";
import { noRules, subjectsOf, type Caller, type Subject } from "../../identity/caller";
import { oneOfEachMix } from "../../policies/contradictions";
import type { Draft } from "../../policies/drafts";
import type { ParameterPolicy } from "../../policies/parameter-policy";
import type { Path } from "../file/faults";
import type { Snapshot } from "../snapshot";
import type { Roll, RuledSubject } from "./roll";

export type Wanted = Draft & { inherited: boolean; path: Path; position: number };

/** A subject's policies of one type on one field. There are several only if some were inherited. */
export interface Slot {
  tool: CatalogTool;
  stored: ParameterPolicy[];
  wanted: Wanted[];
}

/** Everyone's parameter policies, as a plan will leave them. */
export class PolicyState {
  private readonly edited = new Map<string, Map<string, readonly ParameterPolicy[]>>();
  /** By a tool's id, the members and groups that have or had a policy on it. */
  private readonly holders = new Map<string, Set<string>>();
  private readonly callers: Map<string, Caller>;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly joinedGroups: Roll["joinedGroups"],
  ) {
    this.callers = new Map(snapshot.members.map((caller) => [caller.member.id, caller]));
    for (const subject of [...snapshot.groups, ...snapshot.members.map(({ member }) => member)])
      for (const toolId of subject.parameterPolicies.keys()) this.noteHolder(toolId, subject.id);
  }

  replace({ id, parameterPolicies }: Subject, { tool, stored, wanted }: Slot): void {
    const policies = this.edited.get(id) ?? new Map(parameterPolicies);
    const kept = policies.get(tool.id)?.filter((one) => !stored.includes(one)) ?? [];
    this.edited.set(id, policies.set(tool.id, [...kept, ...wanted.map((one) => ({ ...one, id: "", subjectId: id }))]));
    if (id !== this.snapshot.author.organization.id) this.noteHolder(tool.id, id);
  }

  /** What a subject's `drafts` on one tool are judged beside. */
  without({ type, subject }: RuledSubject, toolId: string, drafts: Draft[]) {
    const isDraft = (one: ParameterPolicy) =>
      drafts.some((draft) => draft.field === one.field && draft.type === one.type);
    const viewOf = <One extends Subject>(one: One): One => {
      const all = (this.edited.get(one.id) ?? one.parameterPolicies).get(toolId) ?? [];
      const seen = one.id === subject.id ? all.filter((policy) => !isDraft(policy)) : all;
      return { ...one, parameterPolicies: new Map([[toolId, seen]]) };
    };
    const callerOf = ({ organization, groups, member }: Caller): Caller => ({
      organization: viewOf(organization),
      groups: [...groups, ...(this.joinedGroups.get(member.id) ?? [])]
        .sort((a, b) => (a.id < b.id ? -1 : 1))
        .map((group) => viewOf(group)),
      member: viewOf(member),
    });
    const { organization, member } = this.snapshot.author;
    const caller = this.callers.get(subject.id) ?? {
      organization,
      groups: type === "group" ? [subject] : [],
      member: { ...member, ...(type === "member" ? subject : { ...noRules, id: "" }) },
    };
    const found = { type, subject, caller: callerOf(caller) };
    const others = subjectsOf(found.caller).filter(({ id }) => id !== subject.id);
    return {
      found,
      isAlone: others.every(({ parameterPolicies }) => !parameterPolicies.get(toolId)?.length),
      membersUnder: () => (type === "member" ? [] : this.membersUnder(subject.id, toolId).map((one) => callerOf(one))),
    };
  }

  /** One of its present members for each mix of other policies on the tool. */
  private membersUnder(subjectId: string, toolId: string): Caller[] {
    const others = new Set(this.holders.get(toolId));
    others.delete(subjectId);
    if (others.size === 0) return [];
    const isUnder = ({ organization, groups }: Caller) =>
      organization.id === subjectId || groups.some(({ id }) => id === subjectId);
    return oneOfEachMix(this.snapshot.members.filter(isUnder), others);
  }

  private noteHolder(toolId: string, subjectId: string): void {
    this.holders.set(toolId, (this.holders.get(toolId) ?? new Set<string>()).add(subjectId));
  }
}
