-- DropIndex
DROP INDEX "StoredResult_memberId_createdAt_idx";

-- DropIndex
DROP INDEX "StoredResult_organizationId_createdAt_idx";

-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN "approverId" TEXT;

-- CreateTable
CREATE TABLE "ConnectionGrant" (
    "organizationId" TEXT NOT NULL,
    "connectionId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,

    PRIMARY KEY ("connectionId", "subjectId"),
    CONSTRAINT "ConnectionGrant_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "EndedConnection" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "sealedCredential" TEXT NOT NULL,
    "connectedAs" TEXT
);

-- CreateTable
CREATE TABLE "OauthApp" (
    "serviceId" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "sealedApp" TEXT NOT NULL,
    CONSTRAINT "OauthApp_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "PendingSignIn" (
    "stateHash" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "sealedIntent" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "ConsentRule" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "toolId" TEXT,
    "name" TEXT NOT NULL,
    "terms" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "inherited" BOOLEAN NOT NULL DEFAULT false,
    CONSTRAINT "ConsentRule_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Approval" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "sponsorId" TEXT,
    "keyId" TEXT,
    "connectionId" TEXT,
    "connectedAs" TEXT,
    "serviceId" TEXT NOT NULL,
    "toolId" TEXT NOT NULL,
    "toolName" TEXT NOT NULL,
    "effect" TEXT NOT NULL,
    "callDigest" TEXT NOT NULL,
    "openDigest" TEXT,
    "tokenHash" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "requirements" TEXT NOT NULL,
    "audience" TEXT NOT NULL,
    "waitingFor" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" DATETIME NOT NULL,
    "decidedAt" DATETIME,
    "decidedById" TEXT,
    "note" TEXT,
    "executionId" TEXT,
    "sealedArguments" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Webhook" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "format" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "sealedTarget" TEXT NOT NULL,
    "allowPrivateNetwork" BOOLEAN NOT NULL,
    "lastAttemptAt" DATETIME,
    "lastFailure" TEXT
);

-- CreateTable
CREATE TABLE "WebhookDelivery" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "webhookId" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "dueAt" DATETIME NOT NULL,
    CONSTRAINT "WebhookDelivery_webhookId_fkey" FOREIGN KEY ("webhookId") REFERENCES "Webhook" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "ParameterDefaults" (
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "targetId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "values" TEXT NOT NULL,

    PRIMARY KEY ("subjectId", "targetId"),
    CONSTRAINT "ParameterDefaults_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Pause" (
    "targetId" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "reason" TEXT,
    "pausedByName" TEXT NOT NULL,
    "standing" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- CreateTable
CREATE TABLE "CallRequest" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "executionId" TEXT NOT NULL,
    "callDigest" TEXT NOT NULL,
    "connectionId" TEXT,
    "state" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "aliveAt" DATETIME NOT NULL,
    "sealedAnswer" TEXT,
    "answerBytes" INTEGER NOT NULL DEFAULT 0
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Confirmation" (
    "tokenHash" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "callDigest" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL,
    "memberId" TEXT,
    "keyId" TEXT,
    "connectionId" TEXT,
    "effect" TEXT NOT NULL DEFAULT 'write',
    "state" TEXT NOT NULL DEFAULT 'open'
);
INSERT INTO "new_Confirmation" ("callDigest", "expiresAt", "organizationId", "tokenHash") SELECT "callDigest", "expiresAt", "organizationId", "tokenHash" FROM "Confirmation";
DROP TABLE "Confirmation";
ALTER TABLE "new_Confirmation" RENAME TO "Confirmation";
CREATE INDEX "Confirmation_organizationId_callDigest_idx" ON "Confirmation"("organizationId", "callDigest");
CREATE INDEX "Confirmation_organizationId_expiresAt_idx" ON "Confirmation"("organizationId", "expiresAt");
CREATE INDEX "Confirmation_memberId_idx" ON "Confirmation"("memberId");
CREATE TABLE "new_Connection" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "memberId" TEXT,
    "name" TEXT NOT NULL DEFAULT '',
    "isServiceAuth" BOOLEAN NOT NULL DEFAULT true,
    "audience" TEXT NOT NULL DEFAULT 'everyone',
    "sealedCredential" TEXT NOT NULL,
    "connectedAs" TEXT,
    "accountId" TEXT,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "version" INTEGER NOT NULL DEFAULT 1,
    "leasedUntil" DATETIME,
    "hasLapsed" BOOLEAN NOT NULL DEFAULT false,
    "status" TEXT,
    "checkedAt" DATETIME,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "Connection_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO "new_Connection" ("createdAt", "id", "organizationId", "sealedCredential", "serviceId") SELECT "createdAt", "id", "organizationId", "sealedCredential", "serviceId" FROM "Connection";
DROP TABLE "Connection";
ALTER TABLE "new_Connection" RENAME TO "Connection";
CREATE INDEX "Connection_serviceId_idx" ON "Connection"("serviceId");
CREATE INDEX "Connection_organizationId_memberId_idx" ON "Connection"("organizationId", "memberId");
CREATE INDEX "Connection_organizationId_connectedAs_idx" ON "Connection"("organizationId", "connectedAs");
CREATE TABLE "new_Service" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "displayName" TEXT NOT NULL,
    "sealedSource" TEXT NOT NULL,
    "defaultAccess" TEXT NOT NULL,
    "allowPrivateNetwork" BOOLEAN NOT NULL,
    "isReady" BOOLEAN NOT NULL DEFAULT false,
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "warnings" TEXT NOT NULL,
    "acceptsChanges" BOOLEAN NOT NULL,
    "refreshMinutes" INTEGER,
    "refreshDueAt" DATETIME,
    "checkedAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "checkError" TEXT,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "linkRevision" INTEGER NOT NULL DEFAULT 1,
    "builtinDigest" TEXT,
    "connectionRule" TEXT NOT NULL DEFAULT 'either',
    "security" TEXT,
    "awaitsAuthorization" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "Service_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
INSERT INTO "new_Service" ("acceptsChanges", "allowPrivateNetwork", "checkError", "checkedAt", "createdAt", "defaultAccess", "displayName", "enabled", "id", "isReady", "linkRevision", "name", "organizationId", "refreshDueAt", "refreshMinutes", "revision", "sealedSource", "warnings") SELECT "acceptsChanges", "allowPrivateNetwork", "checkError", "checkedAt", "createdAt", "defaultAccess", "displayName", "enabled", "id", "isReady", "linkRevision", "name", "organizationId", "refreshDueAt", "refreshMinutes", "revision", "sealedSource", "warnings" FROM "Service";
DROP TABLE "Service";
ALTER TABLE "new_Service" RENAME TO "Service";
CREATE INDEX "Service_refreshDueAt_idx" ON "Service"("refreshDueAt");
CREATE UNIQUE INDEX "Service_organizationId_name_key" ON "Service"("organizationId", "name");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "ConnectionGrant_subjectId_idx" ON "ConnectionGrant"("subjectId");

-- CreateIndex
CREATE INDEX "PendingSignIn_organizationId_memberId_idx" ON "PendingSignIn"("organizationId", "memberId");

-- CreateIndex
CREATE INDEX "ConsentRule_organizationId_idx" ON "ConsentRule"("organizationId");

-- CreateIndex
CREATE INDEX "ConsentRule_subjectId_idx" ON "ConsentRule"("subjectId");

-- CreateIndex
CREATE INDEX "ConsentRule_serviceId_idx" ON "ConsentRule"("serviceId");

-- CreateIndex
CREATE UNIQUE INDEX "Approval_openDigest_key" ON "Approval"("openDigest");

-- CreateIndex
CREATE UNIQUE INDEX "Approval_tokenHash_key" ON "Approval"("tokenHash");

-- CreateIndex
CREATE INDEX "Approval_organizationId_status_expiresAt_idx" ON "Approval"("organizationId", "status", "expiresAt");

-- CreateIndex
CREATE INDEX "Approval_organizationId_id_idx" ON "Approval"("organizationId", "id");

-- CreateIndex
CREATE INDEX "Approval_memberId_callDigest_idx" ON "Approval"("memberId", "callDigest");

-- CreateIndex
CREATE INDEX "Approval_expiresAt_idx" ON "Approval"("expiresAt");

-- CreateIndex
CREATE INDEX "Webhook_organizationId_idx" ON "Webhook"("organizationId");

-- CreateIndex
CREATE INDEX "WebhookDelivery_dueAt_idx" ON "WebhookDelivery"("dueAt");

-- CreateIndex
CREATE INDEX "WebhookDelivery_webhookId_idx" ON "WebhookDelivery"("webhookId");

-- CreateIndex
CREATE INDEX "ParameterDefaults_serviceId_idx" ON "ParameterDefaults"("serviceId");

-- CreateIndex
CREATE INDEX "Pause_organizationId_idx" ON "Pause"("organizationId");

-- CreateIndex
CREATE INDEX "CallRequest_createdAt_idx" ON "CallRequest"("createdAt");

-- CreateIndex
CREATE INDEX "CallRequest_memberId_createdAt_answerBytes_idx" ON "CallRequest"("memberId", "createdAt", "answerBytes");

-- CreateIndex
CREATE INDEX "StoredResult_organizationId_createdAt_bytes_idx" ON "StoredResult"("organizationId", "createdAt", "bytes");

-- CreateIndex
CREATE INDEX "StoredResult_memberId_organizationId_createdAt_bytes_idx" ON "StoredResult"("memberId", "organizationId", "createdAt", "bytes");
