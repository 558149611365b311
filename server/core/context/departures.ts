import type { Changing } from "../audit/change";

export async function deleteContextOf(_changing: Changing, _memberId: string): Promise<void> {}
