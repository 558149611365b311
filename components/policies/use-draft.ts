import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import type { JsonObject } from "@/server/platform/json";
import { configOf, controlFor, entryOf, type Entry } from "./policy-entry";
import type { PolicyDraft, PolicyField, PolicyTarget, PolicyType, Rule } from "./policy-types";
import type { Sibling } from "./sibling-offer";

interface Edits {
  field: string;
  type: PolicyType;
  entry: Entry;
  /** What was saved when the editing began. A later refresh must not hide another admin's change. */
  expected: JsonObject[];
  takenSiblings: Record<string, boolean>;
}

const keyOf = ({ tool_name, field_name }: Sibling) => `${tool_name} ${field_name}`;

/** The policy being written for one field and type, with the like fields that it is also meant for. */
export function useDraft(target: PolicyTarget, saved: Rule[], field?: PolicyField, type?: PolicyType) {
  const trpc = useTRPC();
  const [edits, setEdits] = useState<Edits>();
  const field_name = field?.field_name ?? "";
  const offersSiblings = type === "domain_allowlist";
  const offer = useQuery(
    trpc.suggest_policy_siblings.queryOptions(
      { ...target, field_name },
      { enabled: offersSiblings, refetchOnWindowFocus: false },
    ),
  );
  if (!field || !type) return undefined;

  const expected = saved
    .filter((rule) => rule.field_name === field_name && rule.policy_type === type)
    .map(({ policy_value }) => policy_value);
  const current: Edits =
    edits?.field === field_name && edits.type === type
      ? edits
      : {
          field: field_name,
          type,
          expected,
          entry: entryOf(expected[0] ?? {}, controlFor(type, field)),
          takenSiblings: {},
        };
  const isTaken = (sibling: Sibling) => current.takenSiblings[keyOf(sibling)] ?? sibling.current.length === 0;

  const policy_value = configOf(type, field, current.entry);
  const places = [
    { tool_name: target.tool_name, field_name, current: current.expected },
    ...((offersSiblings && offer.data?.siblings.filter(isTaken)) || []),
  ];
  const policies: PolicyDraft[] = policy_value
    ? places.map(({ current: seen, ...place }) => ({ ...place, policy_type: type, policy_value, expected: seen }))
    : [];

  return {
    field,
    type,
    entry: current.entry,
    replacedCount: current.expected.length,
    offer: offersSiblings ? offer : undefined,
    policies,
    isTaken,
    setEntry: (entry: Entry) => setEdits({ ...current, entry }),
    setTaken: (sibling: Sibling, taken: boolean) =>
      setEdits({ ...current, takenSiblings: { ...current.takenSiblings, [keyOf(sibling)]: taken } }),
    discard: () => setEdits(undefined),
  };
}

export type Draft = NonNullable<ReturnType<typeof useDraft>>;
