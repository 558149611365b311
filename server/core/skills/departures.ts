import type { Changing } from "../audit/change";

/** For a member or group that is going away. */
export async function settleSkillsOf(_changing: Changing, _subjectId: string): Promise<void> {}
