-- DropIndex
DROP INDEX "StoredResult_memberId_createdAt_idx";

-- DropIndex
DROP INDEX "StoredResult_organizationId_createdAt_idx";

-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN     "approverId" TEXT;

-- AlterTable
ALTER TABLE "Confirmation" ADD COLUMN     "connectionId" TEXT,
ADD COLUMN     "effect" TEXT NOT NULL DEFAULT 'write',
ADD COLUMN     "keyId" TEXT,
ADD COLUMN     "memberId" TEXT,
ADD COLUMN     "state" TEXT NOT NULL DEFAULT 'open';

-- AlterTable
ALTER TABLE "Connection" ADD COLUMN     "accountId" TEXT,
ADD COLUMN     "audience" TEXT NOT NULL DEFAULT 'everyone',
ADD COLUMN     "checkedAt" TIMESTAMP(3),
ADD COLUMN     "connectedAs" TEXT,
ADD COLUMN     "hasLapsed" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "isServiceAuth" BOOLEAN NOT NULL DEFAULT true,
ADD COLUMN     "leasedUntil" TIMESTAMP(3),
ADD COLUMN     "memberId" TEXT,
ADD COLUMN     "name" TEXT NOT NULL DEFAULT '',
ADD COLUMN     "revision" INTEGER NOT NULL DEFAULT 1,
ADD COLUMN     "status" TEXT,
ADD COLUMN     "version" INTEGER NOT NULL DEFAULT 1;

-- AlterTable
ALTER TABLE "Service" ADD COLUMN     "awaitsAuthorization" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "builtinDigest" TEXT,
ADD COLUMN     "connectionRule" TEXT NOT NULL DEFAULT 'either',
ADD COLUMN     "security" TEXT;

-- CreateTable
CREATE TABLE "ConnectionGrant" (
    "organizationId" TEXT NOT NULL,
    "connectionId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,

    CONSTRAINT "ConnectionGrant_pkey" PRIMARY KEY ("connectionId","subjectId")
);

-- CreateTable
CREATE TABLE "EndedConnection" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "sealedCredential" TEXT NOT NULL,
    "connectedAs" TEXT,

    CONSTRAINT "EndedConnection_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "OauthApp" (
    "serviceId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "sealedApp" TEXT NOT NULL,

    CONSTRAINT "OauthApp_pkey" PRIMARY KEY ("serviceId")
);

-- CreateTable
CREATE TABLE "PendingSignIn" (
    "stateHash" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "sealedIntent" TEXT NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "PendingSignIn_pkey" PRIMARY KEY ("stateHash")
);

-- CreateTable
CREATE TABLE "ConsentRule" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "toolId" TEXT,
    "name" TEXT NOT NULL,
    "terms" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "inherited" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "ConsentRule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Approval" (
    "id" TEXT NOT NULL,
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
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMP(3) NOT NULL,
    "decidedAt" TIMESTAMP(3),
    "decidedById" TEXT,
    "note" TEXT,
    "executionId" TEXT,
    "sealedArguments" TEXT NOT NULL,

    CONSTRAINT "Approval_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Webhook" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "format" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "sealedTarget" TEXT NOT NULL,
    "allowPrivateNetwork" BOOLEAN NOT NULL,
    "lastAttemptAt" TIMESTAMP(3),
    "lastFailure" TEXT,

    CONSTRAINT "Webhook_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WebhookDelivery" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "webhookId" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "dueAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "WebhookDelivery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ParameterDefaults" (
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "targetId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "values" TEXT NOT NULL,

    CONSTRAINT "ParameterDefaults_pkey" PRIMARY KEY ("subjectId","targetId")
);

-- CreateTable
CREATE TABLE "Pause" (
    "targetId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "reason" TEXT,
    "pausedByName" TEXT NOT NULL,
    "standing" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Pause_pkey" PRIMARY KEY ("targetId")
);

-- CreateTable
CREATE TABLE "CallRequest" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "executionId" TEXT NOT NULL,
    "callDigest" TEXT NOT NULL,
    "connectionId" TEXT,
    "state" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "aliveAt" TIMESTAMP(3) NOT NULL,
    "sealedAnswer" TEXT,
    "answerBytes" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "CallRequest_pkey" PRIMARY KEY ("id")
);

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
CREATE INDEX "Confirmation_memberId_idx" ON "Confirmation"("memberId");

-- CreateIndex
CREATE INDEX "Connection_organizationId_memberId_idx" ON "Connection"("organizationId", "memberId");

-- CreateIndex
CREATE INDEX "Connection_organizationId_connectedAs_idx" ON "Connection"("organizationId", "connectedAs");

-- CreateIndex
CREATE INDEX "StoredResult_organizationId_createdAt_bytes_idx" ON "StoredResult"("organizationId", "createdAt", "bytes");

-- CreateIndex
CREATE INDEX "StoredResult_memberId_organizationId_createdAt_bytes_idx" ON "StoredResult"("memberId", "organizationId", "createdAt", "bytes");

-- AddForeignKey
ALTER TABLE "ConnectionGrant" ADD CONSTRAINT "ConnectionGrant_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "OauthApp" ADD CONSTRAINT "OauthApp_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ConsentRule" ADD CONSTRAINT "ConsentRule_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "WebhookDelivery" ADD CONSTRAINT "WebhookDelivery_webhookId_fkey" FOREIGN KEY ("webhookId") REFERENCES "Webhook"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ParameterDefaults" ADD CONSTRAINT "ParameterDefaults_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service"("id") ON DELETE CASCADE ON UPDATE CASCADE;
