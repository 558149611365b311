import { parseAsStringLiteral, type inferParserType } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const approvalParams = {
  view: parseAsStringLiteral(["waiting", "past", "mine"]).withDefault("waiting").withOptions({ history: "push" }),
  page: pageParam,
};

export type ApprovalParams = inferParserType<typeof approvalParams>;

export const approvalListInput = ({ view, page }: ApprovalParams) => ({ view, ...pageInput(page) });

export const inboxPollMs = 5000;

export const confirmationListInput = { view: "to_confirm", limit: 100 } as const;

/** Tells a run's id from an approval's in `?peek=`. */
export const runPeekPrefix = "run-";

export const runIdOfPeek = (peek: string) =>
  peek.startsWith(runPeekPrefix) ? peek.slice(runPeekPrefix.length) : undefined;
