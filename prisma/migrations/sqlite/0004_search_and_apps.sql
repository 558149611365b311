-- AlterTable
ALTER TABLE "ApiKey" ADD COLUMN "clientId" TEXT;

-- CreateTable
CREATE TABLE "AppClient" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "redirectUris" TEXT NOT NULL,
    "secretHash" TEXT,
    "isUsed" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- CreateTable
CREATE TABLE "AppCode" (
    "hash" TEXT NOT NULL PRIMARY KEY,
    "clientId" TEXT NOT NULL,
    "clientName" TEXT NOT NULL,
    "askedScopes" TEXT NOT NULL,
    "redirectUri" TEXT,
    "codeChallenge" TEXT,
    "userCodeHash" TEXT,
    "deviceAddress" TEXT,
    "status" TEXT NOT NULL,
    "approval" TEXT,
    "keyId" TEXT,
    "expiresAt" DATETIME NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- CreateTable
CREATE TABLE "Grant" (
    "keyId" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "redirectUri" TEXT,
    "askedScopes" TEXT NOT NULL,
    "generation" INTEGER NOT NULL DEFAULT 0,
    "recentRefreshes" TEXT NOT NULL DEFAULT '[]',
    "idleAt" DATETIME,
    CONSTRAINT "Grant_keyId_fkey" FOREIGN KEY ("keyId") REFERENCES "ApiKey" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "ModelEndpoint" (
    "organizationId" TEXT NOT NULL,
    "purpose" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "sealedKey" TEXT,
    "allowPrivateNetwork" BOOLEAN NOT NULL,
    "options" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "savedAt" DATETIME NOT NULL,
    "lastFailure" TEXT,
    "lastFailureAt" DATETIME,
    "leasedBy" TEXT,
    "leasedUntil" DATETIME,

    PRIMARY KEY ("organizationId", "purpose")
);

-- CreateTable
CREATE TABLE "ToolVector" (
    "organizationId" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "textDigest" TEXT NOT NULL,
    "vector" BLOB NOT NULL,

    PRIMARY KEY ("organizationId", "fingerprint", "textDigest")
);

-- CreateTable
CREATE TABLE "SearchSettings" (
    "organizationId" TEXT NOT NULL PRIMARY KEY,
    "learns" BOOLEAN NOT NULL DEFAULT true,
    "forgottenAt" DATETIME
);

-- CreateTable
CREATE TABLE "SearchLesson" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "terms" TEXT NOT NULL,
    "toolId" TEXT NOT NULL,
    "uses" INTEGER NOT NULL,
    "lastAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "SearchMiss" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "missId" TEXT NOT NULL,
    "query" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "keyId" TEXT NOT NULL,
    "searches" INTEGER NOT NULL,
    "emptySearches" INTEGER NOT NULL,
    "lastAt" DATETIME NOT NULL,
    "dismissedAt" DATETIME
);

-- CreateIndex
CREATE INDEX "AppClient_isUsed_createdAt_idx" ON "AppClient"("isUsed", "createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "AppCode_userCodeHash_key" ON "AppCode"("userCodeHash");

-- CreateIndex
CREATE INDEX "AppCode_expiresAt_idx" ON "AppCode"("expiresAt");

-- CreateIndex
CREATE INDEX "SearchLesson_organizationId_id_idx" ON "SearchLesson"("organizationId", "id");

-- CreateIndex
CREATE INDEX "SearchMiss_organizationId_missId_idx" ON "SearchMiss"("organizationId", "missId");
