import { parseAsStringLiteral, type inferParserType } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const approvalParams = {
  view: parseAsStringLiteral(["waiting", "past", "mine"]).withDefault("waiting").withOptions({ history: "push" }),
  page: pageParam,
};

export type ApprovalParams = inferParserType<typeof approvalParams>;

export const approvalListInput = ({ view, page }: ApprovalParams) => ({ view, ...pageInput(page) });

export const inboxPollMs = 5000;
