-- AlterTable
ALTER TABLE "Approval" ADD COLUMN     "workflowRunId" TEXT,
ADD COLUMN     "workflowStep" INTEGER;

-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN     "workflowRunId" TEXT;

-- CreateTable
CREATE TABLE "AiSettings" (
    "organizationId" TEXT NOT NULL,
    "usesInternalTools" BOOLEAN NOT NULL,

    CONSTRAINT "AiSettings_pkey" PRIMARY KEY ("organizationId")
);

-- CreateTable
CREATE TABLE "AiUse" (
    "organizationId" TEXT NOT NULL,
    "period" TEXT NOT NULL,
    "slot" INTEGER NOT NULL,
    "holderId" TEXT NOT NULL,
    "takenAt" TIMESTAMP(3) NOT NULL,
    "isSpent" BOOLEAN NOT NULL,

    CONSTRAINT "AiUse_pkey" PRIMARY KEY ("organizationId","period","slot")
);

-- CreateTable
CREATE TABLE "NetworkAgent" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "tokenHash" TEXT,
    "lastSeenAt" TIMESTAMP(3),
    "lastReport" TEXT,
    "lastRefusal" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "NetworkAgent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RelayedPiece" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "RelayedPiece_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WorkflowRun" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "workflowId" TEXT NOT NULL,
    "workflowName" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "keyId" TEXT,
    "trigger" TEXT NOT NULL,
    "startKey" TEXT,
    "startDigest" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "startedAt" TIMESTAMP(3) NOT NULL,
    "endedAt" TIMESTAMP(3),
    "holder" TEXT,
    "dueAt" TIMESTAMP(3),
    "waitingFor" TEXT,
    "waits" INTEGER NOT NULL,
    "decision" TEXT,
    "decidedById" TEXT,
    "payloadsFrom" TIMESTAMP(3),
    "progress" TEXT NOT NULL,
    "sealedBrief" TEXT,
    "sealedPayloads" TEXT,

    CONSTRAINT "WorkflowRun_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WorkflowRunPiece" (
    "runId" TEXT NOT NULL,
    "logId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "organizationId" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    CONSTRAINT "WorkflowRunPiece_pkey" PRIMARY KEY ("runId","logId","position")
);

-- CreateTable
CREATE TABLE "Workflow" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "ownerId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "tags" TEXT NOT NULL,
    "visibility" TEXT NOT NULL,
    "mode" TEXT NOT NULL,
    "toolNames" TEXT NOT NULL,
    "terms" TEXT NOT NULL,
    "sealedDefinition" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Workflow_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WorkflowSchedule" (
    "workflowId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "cron" TEXT NOT NULL,
    "timezone" TEXT NOT NULL,
    "enabled" BOOLEAN NOT NULL,
    "sealedInputs" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "keyId" TEXT,
    "halt" TEXT,
    "haltMessage" TEXT,
    "consented" BOOLEAN NOT NULL,
    "nextRunAt" TIMESTAMP(3),
    "lastFiredAt" TIMESTAMP(3),
    "lastOutcome" TEXT,
    "lastMessage" TEXT,
    "lastRunId" TEXT,

    CONSTRAINT "WorkflowSchedule_pkey" PRIMARY KEY ("workflowId")
);

-- CreateIndex
CREATE UNIQUE INDEX "NetworkAgent_tokenHash_key" ON "NetworkAgent"("tokenHash");

-- CreateIndex
CREATE UNIQUE INDEX "NetworkAgent_organizationId_name_key" ON "NetworkAgent"("organizationId", "name");

-- CreateIndex
CREATE INDEX "RelayedPiece_createdAt_idx" ON "RelayedPiece"("createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "WorkflowRun_startKey_key" ON "WorkflowRun"("startKey");

-- CreateIndex
CREATE INDEX "WorkflowRun_dueAt_organizationId_idx" ON "WorkflowRun"("dueAt", "organizationId");

-- CreateIndex
CREATE INDEX "WorkflowRun_organizationId_startedAt_idx" ON "WorkflowRun"("organizationId", "startedAt");

-- CreateIndex
CREATE INDEX "WorkflowRun_organizationId_status_idx" ON "WorkflowRun"("organizationId", "status");

-- CreateIndex
CREATE INDEX "WorkflowRun_organizationId_payloadsFrom_idx" ON "WorkflowRun"("organizationId", "payloadsFrom");

-- CreateIndex
CREATE INDEX "WorkflowRun_memberId_startedAt_idx" ON "WorkflowRun"("memberId", "startedAt");

-- CreateIndex
CREATE INDEX "WorkflowRun_workflowId_memberId_startedAt_idx" ON "WorkflowRun"("workflowId", "memberId", "startedAt");

-- CreateIndex
CREATE INDEX "Workflow_organizationId_id_idx" ON "Workflow"("organizationId", "id");

-- CreateIndex
CREATE INDEX "Workflow_visibility_id_idx" ON "Workflow"("visibility", "id");

-- CreateIndex
CREATE INDEX "Workflow_ownerId_idx" ON "Workflow"("ownerId");

-- CreateIndex
CREATE INDEX "WorkflowSchedule_nextRunAt_idx" ON "WorkflowSchedule"("nextRunAt");

-- CreateIndex
CREATE INDEX "WorkflowSchedule_keyId_idx" ON "WorkflowSchedule"("keyId");

-- AddForeignKey
ALTER TABLE "WorkflowRunPiece" ADD CONSTRAINT "WorkflowRunPiece_runId_fkey" FOREIGN KEY ("runId") REFERENCES "WorkflowRun"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "WorkflowSchedule" ADD CONSTRAINT "WorkflowSchedule_workflowId_fkey" FOREIGN KEY ("workflowId") REFERENCES "Workflow"("id") ON DELETE CASCADE ON UPDATE CASCADE;
