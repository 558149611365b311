import { createSerializer, parseAsString, parseAsStringLiteral } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import { policyTypes } from "./policy-words";

const text = parseAsString.withDefault("");

export const policyListParams = { q: text, subject: text, page: pageParam };

export const editorParams = {
  subject: text.withOptions({ history: "push" }),
  tool: text.withOptions({ history: "push" }),
  field: text,
  type: parseAsStringLiteral(policyTypes),
};

const writeParams = createSerializer(editorParams);

export const editorHref = (params: Parameters<typeof writeParams>[1]) => writeParams("/policies/edit", params);

export const policyListHref = (subject: string) => createSerializer(policyListParams)("/policies", { subject });

export function policyListInput({ q, subject, page }: { q: string; subject: string; page: number }) {
  return { query: q, subject_id: subject || undefined, ...pageInput(page) };
}

export const pickerInput = (query = "") => ({ query, limit: 20 });
