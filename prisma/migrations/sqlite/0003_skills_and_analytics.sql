-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN "blockedBy" TEXT;
ALTER TABLE "CallRecord" ADD COLUMN "notes" TEXT;
ALTER TABLE "CallRecord" ADD COLUMN "outputItems" INTEGER;
ALTER TABLE "CallRecord" ADD COLUMN "outputType" TEXT;

-- AlterTable
ALTER TABLE "Member" ADD COLUMN "timeZone" TEXT;

-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "raisedAt" DATETIME NOT NULL,
    "resolvedAt" DATETIME,
    "dismissedAt" DATETIME,
    "dismissedByName" TEXT,
    "awaitsMail" BOOLEAN NOT NULL
);

-- CreateTable
CREATE TABLE "AlertSettings" (
    "organizationId" TEXT NOT NULL PRIMARY KEY,
    "settings" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "AlertRound" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "dueAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "ContextDocument" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "nameKey" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "characters" INTEGER NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    "content" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "ContextRevision" (
    "organizationId" TEXT NOT NULL,
    "documentId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "authorId" TEXT NOT NULL,
    "keyId" TEXT,
    "restoredFrom" INTEGER,
    "createdAt" DATETIME NOT NULL,
    "content" TEXT NOT NULL,

    PRIMARY KEY ("documentId", "version"),
    CONSTRAINT "ContextRevision_documentId_fkey" FOREIGN KEY ("documentId") REFERENCES "ContextDocument" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "DeletedContextDocument" (
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "nameDigest" TEXT NOT NULL,
    "version" INTEGER NOT NULL,

    PRIMARY KEY ("subjectId", "nameDigest")
);

-- CreateTable
CREATE TABLE "Plan" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "monthlyCalls" INTEGER,
    "callsPerMinute" INTEGER NOT NULL,
    "features" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "CallCount" (
    "organizationId" TEXT NOT NULL,
    "month" TEXT NOT NULL,
    "slot" INTEGER NOT NULL,
    "calls" BIGINT NOT NULL,

    PRIMARY KEY ("organizationId", "month", "slot")
);

-- CreateTable
CREATE TABLE "FirstCount" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT
);

-- CreateTable
CREATE TABLE "CallLease" (
    "organizationId" TEXT NOT NULL,
    "month" TEXT NOT NULL,
    "replicaId" TEXT NOT NULL,
    "calls" INTEGER NOT NULL,
    "renewedAt" DATETIME NOT NULL,

    PRIMARY KEY ("organizationId", "month", "replicaId")
);

-- CreateTable
CREATE TABLE "RetentionMark" (
    "organizationId" TEXT NOT NULL PRIMARY KEY,
    "recordsBefore" DATETIME,
    "recountedBefore" DATETIME,
    "payloadsBefore" DATETIME
);

-- CreateTable
CREATE TABLE "Skill" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "ownerId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "visibility" TEXT NOT NULL,
    "grants" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "fileCount" INTEGER NOT NULL,
    "byteCount" INTEGER NOT NULL,
    "useCount" INTEGER NOT NULL DEFAULT 0,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "SkillRevision" (
    "organizationId" TEXT NOT NULL,
    "skillId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "authorId" TEXT NOT NULL,
    "keyId" TEXT,
    "action" TEXT NOT NULL,
    "path" TEXT,
    "toPath" TEXT,
    "restoredVersion" INTEGER,
    "changeCount" INTEGER NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "changes" TEXT NOT NULL,
    "snapshot" TEXT,

    PRIMARY KEY ("skillId", "version"),
    CONSTRAINT "SkillRevision_skillId_fkey" FOREIGN KEY ("skillId") REFERENCES "Skill" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SkillChunk" (
    "organizationId" TEXT NOT NULL,
    "skillId" TEXT NOT NULL,
    "uploadId" TEXT NOT NULL,
    "contentId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "bytes" BLOB NOT NULL,

    PRIMARY KEY ("contentId", "position")
);

-- CreateTable
CREATE TABLE "SkillLeftover" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "skillId" TEXT NOT NULL,
    "uploadId" TEXT,
    "sweepAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "RecordBlock" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "fromMs" REAL NOT NULL,
    "toMs" REAL NOT NULL,
    "count" INTEGER NOT NULL,
    "endedMs" REAL NOT NULL,
    "recheckMs" REAL,
    "durations" BLOB NOT NULL,
    "outcome" BLOB NOT NULL,
    "tool" BLOB NOT NULL,
    "member" BLOB NOT NULL,
    "times" BLOB NOT NULL,
    "key" BLOB NOT NULL,
    "connection" BLOB NOT NULL,
    "session" BLOB NOT NULL
);

-- CreateTable
CREATE TABLE "StaleSpan" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "fromMs" REAL NOT NULL,
    "toMs" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "UsageSnapshot" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "expiresMs" REAL NOT NULL,
    "content" TEXT NOT NULL
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Organization" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "plan" TEXT NOT NULL,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "maxKeyLifetimeDays" INTEGER,
    "forceConfirmation" BOOLEAN NOT NULL DEFAULT false,
    "limitsPublishing" BOOLEAN NOT NULL DEFAULT false,
    "recordDays" INTEGER,
    "payloadDays" INTEGER,
    "storesPayloads" BOOLEAN NOT NULL DEFAULT true,
    "ssoProviderId" TEXT,
    "ssoRequired" BOOLEAN NOT NULL DEFAULT false,
    "joinDomains" TEXT NOT NULL DEFAULT '[]',
    "joinGroups" TEXT NOT NULL DEFAULT '[]',
    "scimTokenHash" TEXT,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "Organization_ssoProviderId_fkey" FOREIGN KEY ("ssoProviderId") REFERENCES "SsoProvider" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
INSERT INTO "new_Organization" ("createdAt", "forceConfirmation", "id", "joinDomains", "joinGroups", "maxKeyLifetimeDays", "name", "plan", "revision", "scimTokenHash", "ssoProviderId", "ssoRequired") SELECT "createdAt", "forceConfirmation", "id", "joinDomains", "joinGroups", "maxKeyLifetimeDays", "name", "plan", "revision", "scimTokenHash", "ssoProviderId", "ssoRequired" FROM "Organization";
DROP TABLE "Organization";
ALTER TABLE "new_Organization" RENAME TO "Organization";
CREATE UNIQUE INDEX "Organization_scimTokenHash_key" ON "Organization"("scimTokenHash");
CREATE TABLE "new_Webhook" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "format" TEXT NOT NULL,
    "events" TEXT NOT NULL DEFAULT 'approval.requested approval.decided',
    "origin" TEXT NOT NULL,
    "sealedTarget" TEXT NOT NULL,
    "allowPrivateNetwork" BOOLEAN NOT NULL,
    "lastAttemptAt" DATETIME,
    "lastFailure" TEXT
);
INSERT INTO "new_Webhook" ("allowPrivateNetwork", "format", "id", "lastAttemptAt", "lastFailure", "name", "organizationId", "origin", "sealedTarget") SELECT "allowPrivateNetwork", "format", "id", "lastAttemptAt", "lastFailure", "name", "organizationId", "origin", "sealedTarget" FROM "Webhook";
DROP TABLE "Webhook";
ALTER TABLE "new_Webhook" RENAME TO "Webhook";
CREATE INDEX "Webhook_organizationId_idx" ON "Webhook"("organizationId");
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "Alert_organizationId_resolvedAt_idx" ON "Alert"("organizationId", "resolvedAt");

-- CreateIndex
CREATE INDEX "Alert_resolvedAt_idx" ON "Alert"("resolvedAt");

-- CreateIndex
CREATE UNIQUE INDEX "ContextDocument_subjectId_nameKey_key" ON "ContextDocument"("subjectId", "nameKey");

-- CreateIndex
CREATE INDEX "Skill_organizationId_id_idx" ON "Skill"("organizationId", "id");

-- CreateIndex
CREATE INDEX "Skill_visibility_id_idx" ON "Skill"("visibility", "id");

-- CreateIndex
CREATE INDEX "Skill_ownerId_idx" ON "Skill"("ownerId");

-- CreateIndex
CREATE INDEX "SkillChunk_skillId_uploadId_idx" ON "SkillChunk"("skillId", "uploadId");

-- CreateIndex
CREATE INDEX "RecordBlock_organizationId_fromMs_idx" ON "RecordBlock"("organizationId", "fromMs");

-- CreateIndex
CREATE INDEX "StaleSpan_organizationId_fromMs_idx" ON "StaleSpan"("organizationId", "fromMs");
