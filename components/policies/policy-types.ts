import type { Inputs, Outputs } from "@/components/api/types";

export type PolicyField = Outputs["list_policy_fields"]["fields"][number];
export type ToolPolicies = Outputs["get_tool_parameter_policy"];
export type Rule = Omit<ToolPolicies["policies"][number], "in_effect">;
export type PolicyType = Rule["policy_type"];
export type PolicyDraft = Inputs["set_parameter_policies"]["policies"][number];

/** Whose policies on which tool. */
export interface PolicyTarget {
  target_user_id: string;
  tool_name: string;
}
