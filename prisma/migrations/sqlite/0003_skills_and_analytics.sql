-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN "blockedBy" TEXT;
ALTER TABLE "CallRecord" ADD COLUMN "notes" TEXT;
ALTER TABLE "CallRecord" ADD COLUMN "outputItems" INTEGER;
ALTER TABLE "CallRecord" ADD COLUMN "outputType" TEXT;

-- AlterTable
ALTER TABLE "Member" ADD COLUMN "timeZone" TEXT;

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
    "payloadDays" INTEGER DEFAULT 30,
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
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;
