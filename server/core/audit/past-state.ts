import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { RecordedRule } from "../access/access-rules";
import type { AccessFacts, GuardedService } from "../access/tool-access";
import type { RecordedMember } from "../people/memberships";
import type { Change } from "./change";

export interface RecordedService {
  name: string;
  enabled: boolean;
  default_access: GuardedService["defaultAccess"];
  /** In the record of its import. */
  tools?: string[];
}

export interface PastChange {
  type: string;
  subjectId: string;
  targetId: string;
  at: Date;
  revision: number;
  /** Absent for a thing that is gone. */
  after: object | undefined;
  /** Read only for a thing that is gone. */
  before: object | undefined;
}

interface Kinds {
  types: Change["type"][];
  targetIds?: string[];
}

const parse = (text: string | null) => (text === null ? undefined : (JSON.parse(text) as object));

/** What the history says of those kinds of things up to a moment, oldest first. */
export async function historyOf(rows: ScopedTransaction, until: Date, ...kinds: Kinds[]): Promise<PastChange[]> {
  const OR = kinds.map(({ types, targetIds }) => ({ type: { in: types }, targetId: targetIds && { in: targetIds } }));
  const records = await rows.changeRecord.findMany({
    where: { OR, createdAt: { lte: until } },
    orderBy: [{ revision: "asc" }, { position: "asc" }],
    select: { type: true, subjectId: true, targetId: true, createdAt: true, revision: true, before: true, after: true },
  });
  return records.map(({ type, subjectId, targetId, createdAt, revision, before, after }) => ({
    ...{ type, subjectId: subjectId ?? "", targetId: targetId ?? "", at: createdAt, revision },
    after: parse(after),
    before: after === null ? parse(before) : undefined,
  }));
}

export const peopleKinds: Kinds = { types: ["member", "group", "group_member"] };

export const guardedService = (id: string, { name, enabled, default_access }: RecordedService): GuardedService => ({
  ...{ id, name, enabled },
  defaultAccess: default_access,
});

const noRules = new Map<string, boolean>();

/** Members, groups and access rules, as the changes applied so far left them. A tool's name stands for its id. */
export class PastState {
  readonly members = new Map<string, RecordedMember>();
  private readonly groupNames = new Map<string, string>();
  private readonly groupIds = new Map<string, Set<string>>();
  /** By service and subject, since a new service may reuse the names of a deleted one's tools. */
  private readonly rules = new Map<string, Map<string, boolean>>();

  constructor(private readonly organizationId: string) {}

  apply({ type, subjectId, targetId, after }: PastChange): void {
    if (type === "member") {
      const member = after as RecordedMember | undefined;
      if (member) this.members.set(subjectId, member);
      else this.members.delete(subjectId);
    } else if (type === "group") {
      if (after) this.groupNames.set(subjectId, (after as { name: string }).name);
      else this.groupNames.delete(subjectId);
    } else if (type === "group_member") {
      const own = this.groupIds.get(subjectId) ?? new Set();
      if (after) this.groupIds.set(subjectId, own.add(targetId));
      else own.delete(targetId);
    } else if (type === "access_rule" && after) {
      const { tool, enabled } = after as RecordedRule;
      const key = `${targetId} ${subjectId}`;
      const own = this.rules.get(key) ?? new Map<string, boolean>();
      if (enabled === null) own.delete(tool ?? targetId);
      else this.rules.set(key, own.set(tool ?? targetId, enabled));
    }
  }

  /** Nothing for someone who was not a member. */
  factsOf(memberId: string, serviceId: string): AccessFacts | undefined {
    const member = this.members.get(memberId);
    if (!member || member.status === "removed") return undefined;
    const rulesOf = (subjectId: string) => this.rules.get(`${serviceId} ${subjectId}`) ?? noRules;
    return {
      organization: { accessRules: rulesOf(this.organizationId) },
      groups: [...(this.groupIds.get(memberId) ?? [])].sort().flatMap((groupId) => {
        const name = this.groupNames.get(groupId);
        return name === undefined ? [] : { name, accessRules: rulesOf(groupId) };
      }),
      member: { role: member.role, status: member.status, accessRules: rulesOf(memberId) },
    };
  }

  /** The members whom a change to this member, group or organization concerns. */
  membersUnder(subjectId: string): string[] {
    if (this.members.has(subjectId)) return [subjectId];
    const everyone = [...this.members.keys()];
    return subjectId === this.organizationId
      ? everyone
      : everyone.filter((id) => this.groupIds.get(id)?.has(subjectId));
  }
}
