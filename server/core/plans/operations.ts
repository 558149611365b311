import { listOrganizations, setOrganizationPlan } from "./organization-operations";
import { getPlanUsage, listPlans, updatePlan } from "./plan-operations";

export const planOperations = [getPlanUsage, listPlans, updatePlan, listOrganizations, setOrganizationPlan] as const;
