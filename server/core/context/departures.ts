import type { Changing } from "../audit/change";

/** Personal documents go with their member, revisions and all. */
export async function deleteContextOf({ rows }: Changing, memberId: string): Promise<void> {
  const where = { subjectId: memberId };
  await rows.contextDocument.deleteMany({ where });
  await rows.deletedContextDocument.deleteMany({ where });
}
