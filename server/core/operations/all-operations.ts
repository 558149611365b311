import { listUserAccess, setUserServicePermission, setUserToolPermission } from "../access/permission-operations";
import { getToolLog } from "../analytics/get-tool-log";
import { searchToolLogs } from "../analytics/search-tool-logs";
import { addService } from "../catalog/add-service";
import { getToolSchema, listServices, listServiceTools } from "../catalog/discovery-operations";
import { deleteService, getService, updateService } from "../catalog/service-operations";
import { executeTool } from "../execution/execute-tool";
import { getSetupProgress, healthCheck } from "../health/health-operations";
import { createKey, listKeys, revokeKey } from "../identity/key-operations";
import { createAgent, getUser, listUsers } from "../identity/member-operations";
import { createOrganization, getMe, switchOrganization } from "../identity/organization-operations";
import { searchTools } from "../search/search-tools";
import type { Operation } from "./operation";

const definitions = [
  ...[searchTools, executeTool, getToolSchema, listServices, listServiceTools, healthCheck],
  ...[addService, getService, updateService, deleteService],
  ...[listUsers, getUser, createAgent, listKeys, createKey, revokeKey],
  ...[setUserToolPermission, setUserServicePermission, listUserAccess],
  ...[searchToolLogs, getToolLog],
  ...[getMe, getSetupProgress, createOrganization, switchOrganization],
];

/** Each operation with its own types, for interfaces that are typed end to end. */
export type KnownOperation = (typeof definitions)[number];

/** The MCP tools, REST routes, tRPC procedures and reference docs all derive from this list. */
export const operations: readonly Operation[] = definitions;

export const operationsByName: ReadonlyMap<string, Operation> = new Map(operations.map((one) => [one.name, one]));
