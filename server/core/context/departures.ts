import type { Changing } from "../audit/change";

/** Personal documents go with their member, revisions and all. */
export async function deleteContextOf({ rows }: Changing, memberId: string): Promise<void> {
  await rows.contextDocument.deleteMany({ where: { subjectId: memberId } });
}
