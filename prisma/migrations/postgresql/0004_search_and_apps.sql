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

-- CreateIndex
CREATE INDEX "AppClient_isUsed_createdAt_idx" ON "AppClient"("isUsed", "createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "AppCode_userCodeHash_key" ON "AppCode"("userCodeHash");

-- CreateIndex
CREATE INDEX "AppCode_expiresAt_idx" ON "AppCode"("expiresAt");

-- AddForeignKey
ALTER TABLE "Grant" ADD CONSTRAINT "Grant_keyId_fkey" FOREIGN KEY ("keyId") REFERENCES "ApiKey"("id") ON DELETE CASCADE ON UPDATE CASCADE;
