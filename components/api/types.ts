import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import type { AppRouter } from "@/server/interfaces/trpc/router";

export type Inputs = inferRouterInputs<AppRouter>;
export type Outputs = inferRouterOutputs<AppRouter>;

export type Me = Outputs["get_me"];
export type Action = Me["actions"][number];
export type ServiceRow = Outputs["list_services"]["services"][number];
export type Service = Outputs["get_service"];
export type ToolRow = Outputs["list_service_tools"]["tools"][number];
export type ToolDetails = Outputs["get_tool"];
export type ToolChange = Outputs["list_tool_changes"]["changes"][number];
export type Member = Outputs["list_users"]["users"][number];
export type Group = Outputs["get_group"];
export type ActionPolicy = Outputs["list_action_policies"]["policies"][number];
export type Change = Outputs["list_changes"]["changes"][number];
export type AccessRow = Outputs["list_user_access"]["access"][number];
export type KeyRow = Outputs["list_keys"]["keys"][number];
export type AppRow = Outputs["list_apps"]["apps"][number];
export type Plan = Outputs["list_plans"]["plans"][number];
export type PlanUsage = Outputs["get_plan_usage"];
export type OrganizationRow = Outputs["list_organizations"]["organizations"][number];
export type LogRow = Outputs["search_tool_logs"]["logs"][number];
