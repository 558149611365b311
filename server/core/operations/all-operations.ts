import * as actionPolicies from "../access/action-policy-operations";
import * as permissions from "../access/permission-operations";
import * as permissionViews from "../access/permission-views";
import { alertOperations } from "../alerts/operations";
import { analyticsOperations } from "../analytics/operations";
import { appOperations, publicAppOperations } from "../apps/operations";
import { listChanges } from "../audit/list-changes";
import { exportToolAccess, listToolAccess } from "../audit/list-tool-access";
import { exportServiceAccess, reviewServiceAccess } from "../audit/review-service-access";
import { addService, getImportProgress } from "../catalog/add-service";
import { describeOneTool } from "../catalog/describe-tool";
import { getToolSchema, listServices, listServiceTools } from "../catalog/discovery-operations";
import { deleteService, getService, updateService } from "../catalog/service-operations";
import { getTool, updateTool } from "../catalog/tool-operations";
import { configurationOperations } from "../configuration/operations";
import { connectionOperations } from "../connections/operations";
import { consentOperations } from "../consent/operations";
import { contextOperations } from "../context/operations";
import { defaultsOperations } from "../defaults/operations";
import { refreshService, reimportService } from "../definitions/refresh-operations";
import { listToolChanges, reviewToolChanges } from "../definitions/review-operations";
import { directoryOperations } from "../directory/operations";
import { batchExecuteTools } from "../execution/batch-execute-tools";
import { executeTool } from "../execution/execute-tool";
import { getLatestCall, getSetupProgress, healthCheck } from "../health/health-operations";
import { claimInstance } from "../identity/claim-instance";
import { createKey, listKeys, revokeKey, rotateKey } from "../identity/key-operations";
import { createOrganization, getMe, switchOrganization, updateOrganization } from "../identity/organization-operations";
import { changePassword, requestPasswordReset, resetPassword } from "../identity/password-operations";
import { pauseOperations } from "../pauses/operations";
import { acceptInvitation, readInvitation } from "../people/accept-invitation";
import { createAgent } from "../people/create-agent";
import { createGroup, deleteGroup, getGroup, listGroups, updateGroup } from "../people/group-operations";
import { inviteUser, renewInvitation } from "../people/invitation-operations";
import { getUser, listUsers, removeUser, updateUser } from "../people/member-operations";
import { deleteTool, promoteRequest } from "../plain-apis/promotion-operations";
import { planOperations } from "../plans/operations";
import * as policyEditor from "../policies/editor-operations";
import * as parameterPolicies from "../policies/policy-operations";
import { replayRule } from "../policies/replay";
import { fetchResult } from "../results/fetch-result";
import { retentionOperations } from "../retention/operations";
import { createScimToken, getScim, revokeScimToken } from "../scim/token";
import { learningOperations } from "../search/learning/operations";
import { meaningOperations } from "../search/meaning/operations";
import { missOperations } from "../search/misses/operations";
import { searchOperations } from "../search/operations";
import { skillOperations } from "../skills/operations";
import { skillTransferOperations } from "../skills/transfer/operations";
import { listIdentities, unlinkIdentity } from "../sso/identities";
import {
  addSsoProvider,
  listSignInProviders,
  listSsoProviders,
  removeSsoProvider,
  updateSsoProvider,
} from "../sso/provider-operations";
import { getSsoSettings, updateSsoSettings } from "../sso/settings-operations";
import * as webhooks from "../webhooks/webhook-operations";
import { workflowOperations } from "../workflows/operations";
import { runOperations } from "../workflows/runs/operations";
import { aiOperations } from "../ai/operations";
import { networkOperations } from "../networks/operations";
import { connectorOperations } from "../connectors/operations";
import { walletOperations } from "../wallet/operations";
import { paymentOperations } from "../payments/operations";
import { feedbackOperations } from "../feedback/operations";
import type { Operation } from "./operation";
import type { PublicOperation } from "./public-operation";

const sections = {
  Tools: [
    ...searchOperations,
    ...[executeTool, batchExecuteTools, fetchResult],
    ...[getToolSchema, describeOneTool, listServices, listServiceTools, healthCheck],
    ...defaultsOperations,
  ],
  Search: [...missOperations, ...meaningOperations, ...learningOperations],
  Connections: connectionOperations,
  Skills: [...skillOperations, ...skillTransferOperations],
  Context: contextOperations,
  Workflows: [...workflowOperations, ...runOperations],
  "Hosted AI": aiOperations,
  Spending: [...walletOperations, ...paymentOperations],
  Feedback: feedbackOperations,
  Consent: consentOperations,
  "Emergency stop": pauseOperations,
  Services: [
    ...[addService, getService, updateService, deleteService, refreshService, reimportService],
    ...[getImportProgress, promoteRequest, deleteTool],
    ...[listToolChanges, reviewToolChanges, getTool, updateTool],
    ...directoryOperations,
    ...connectorOperations,
  ],
  "Private networks": networkOperations,
  People: [
    ...[listUsers, getUser, updateUser, removeUser, createAgent, inviteUser, renewInvitation],
    ...[listGroups, getGroup, createGroup, updateGroup, deleteGroup],
  ],
  "Single sign-on": [
    ...[listSsoProviders, addSsoProvider, updateSsoProvider, removeSsoProvider],
    ...[getSsoSettings, updateSsoSettings, listIdentities, unlinkIdentity],
    ...[getScim, createScimToken, revokeScimToken],
  ],
  Keys: [listKeys, createKey, rotateKey, revokeKey],
  "Connected apps": appOperations,
  Permissions: [...Object.values(permissions), ...Object.values(permissionViews), ...Object.values(actionPolicies)],
  "Parameter policies": [...Object.values(parameterPolicies), ...Object.values(policyEditor), replayRule],
  Analytics: [...analyticsOperations, ...retentionOperations],
  Alerts: alertOperations,
  Webhooks: Object.values(webhooks),
  Plans: planOperations,
  Configuration: configurationOperations,
  History: [listToolAccess, exportToolAccess, reviewServiceAccess, exportServiceAccess, listChanges],
  Organization: [
    getMe,
    changePassword,
    getSetupProgress,
    getLatestCall,
    createOrganization,
    updateOrganization,
    switchOrganization,
  ],
};

const publicDefinitions = [
  ...[claimInstance, readInvitation, acceptInvitation, requestPasswordReset, resetPassword],
  listSignInProviders,
  ...publicAppOperations,
];

/** Each operation with its own types, for interfaces that are typed end to end. */
export type KnownOperation = (typeof sections)[keyof typeof sections][number];
export type KnownPublicOperation = (typeof publicDefinitions)[number];

/** The MCP tools, REST routes, tRPC procedures and reference docs all derive from this list. */
export const operationSections: Record<string, readonly Operation[]> = sections;
export const operations: readonly Operation[] = Object.values(operationSections).flat();
export const publicOperations: readonly PublicOperation[] = publicDefinitions;

export const operationsByName: ReadonlyMap<string, Operation> = new Map(operations.map((one) => [one.name, one]));
