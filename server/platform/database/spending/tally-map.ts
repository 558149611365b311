export interface TallyKey {
  memberId: string;
  name: string;
}

/** A value for each tally. Nested, since joining a key costs several times as much as looking one up. */
export class TallyMap<T> {
  private readonly byMember = new Map<string, Map<string, T>>();

  get memberCount(): number {
    return this.byMember.size;
  }

  get({ memberId, name }: TallyKey): T | undefined {
    return this.byMember.get(memberId)?.get(name);
  }

  set({ memberId, name }: TallyKey, value: T): T {
    this.byMember.set(memberId, (this.byMember.get(memberId) ?? new Map<string, T>()).set(name, value));
    return value;
  }
}
