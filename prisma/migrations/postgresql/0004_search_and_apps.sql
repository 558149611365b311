-- AlterTable
ALTER TABLE "ApiKey" ADD COLUMN     "clientId" TEXT;

-- CreateTable
CREATE TABLE "AppClient" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "redirectUris" TEXT NOT NULL,
    "secretHash" TEXT,
    "isUsed" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AppClient_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AppCode" (
    "hash" TEXT NOT NULL,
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
    "expiresAt" TIMESTAMP(3) NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AppCode_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "Grant" (
    "keyId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "redirectUri" TEXT,
    "askedScopes" TEXT NOT NULL,
    "generation" INTEGER NOT NULL DEFAULT 0,
    "recentRefreshes" TEXT NOT NULL DEFAULT '[]',
    "idleAt" TIMESTAMP(3),

    CONSTRAINT "Grant_pkey" PRIMARY KEY ("keyId")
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
    "savedAt" TIMESTAMP(3) NOT NULL,
    "lastFailure" TEXT,
    "lastFailureAt" TIMESTAMP(3),
    "leasedBy" TEXT,
    "leasedUntil" TIMESTAMP(3),

    CONSTRAINT "ModelEndpoint_pkey" PRIMARY KEY ("organizationId","purpose")
);

-- CreateTable
CREATE TABLE "ToolVector" (
    "organizationId" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "textDigest" TEXT NOT NULL,
    "vector" BYTEA NOT NULL,

    CONSTRAINT "ToolVector_pkey" PRIMARY KEY ("organizationId","fingerprint","textDigest")
);

-- CreateTable
CREATE TABLE "SearchSettings" (
    "organizationId" TEXT NOT NULL,
    "learns" BOOLEAN NOT NULL DEFAULT true,
    "forgottenAt" TIMESTAMP(3),

    CONSTRAINT "SearchSettings_pkey" PRIMARY KEY ("organizationId")
);

-- CreateTable
CREATE TABLE "SearchLesson" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "terms" TEXT NOT NULL,
    "toolId" TEXT NOT NULL,
    "uses" INTEGER NOT NULL,
    "lastAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "SearchLesson_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "SearchMiss" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "missId" TEXT NOT NULL,
    "query" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "keyId" TEXT NOT NULL,
    "searches" INTEGER NOT NULL,
    "emptySearches" INTEGER NOT NULL,
    "lastAt" TIMESTAMP(3) NOT NULL,
    "dismissedAt" TIMESTAMP(3),

    CONSTRAINT "SearchMiss_pkey" PRIMARY KEY ("id")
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

-- AddForeignKey
ALTER TABLE "Grant" ADD CONSTRAINT "Grant_keyId_fkey" FOREIGN KEY ("keyId") REFERENCES "ApiKey"("id") ON DELETE CASCADE ON UPDATE CASCADE;
