-- AlterTable
ALTER TABLE "Approval" ADD COLUMN "workflowRunId" TEXT;
ALTER TABLE "Approval" ADD COLUMN "workflowStep" INTEGER;

-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN "workflowRunId" TEXT;

-- CreateTable
CREATE TABLE "AiSettings" (
    "organizationId" TEXT NOT NULL PRIMARY KEY,
    "usesInternalTools" BOOLEAN NOT NULL
);

-- CreateTable
CREATE TABLE "AiUse" (
    "organizationId" TEXT NOT NULL,
    "period" TEXT NOT NULL,
    "slot" INTEGER NOT NULL,
    "holderId" TEXT NOT NULL,
    "takenAt" DATETIME NOT NULL,
    "isSpent" BOOLEAN NOT NULL,

    PRIMARY KEY ("organizationId", "period", "slot")
);

-- CreateTable
CREATE TABLE "NetworkAgent" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "tokenHash" TEXT,
    "lastSeenAt" DATETIME,
    "lastReport" TEXT,
    "lastRefusal" TEXT,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- CreateTable
CREATE TABLE "RelayedPiece" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- CreateTable
CREATE TABLE "WorkflowRun" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "workflowId" TEXT NOT NULL,
    "workflowName" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "keyId" TEXT,
    "trigger" TEXT NOT NULL,
    "startKey" TEXT,
    "startDigest" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "startedAt" DATETIME NOT NULL,
    "endedAt" DATETIME,
    "holder" TEXT,
    "dueAt" DATETIME,
    "waitingFor" TEXT,
    "waits" INTEGER NOT NULL,
    "decision" TEXT,
    "decidedById" TEXT,
    "payloadsFrom" DATETIME,
    "progress" TEXT NOT NULL,
    "sealedBrief" TEXT,
    "sealedPayloads" TEXT
);

-- CreateTable
CREATE TABLE "WorkflowRunPiece" (
    "runId" TEXT NOT NULL,
    "logId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "organizationId" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    PRIMARY KEY ("runId", "logId", "position"),
    CONSTRAINT "WorkflowRunPiece_runId_fkey" FOREIGN KEY ("runId") REFERENCES "WorkflowRun" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Workflow" (
    "id" TEXT NOT NULL PRIMARY KEY,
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
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "WorkflowSchedule" (
    "workflowId" TEXT NOT NULL PRIMARY KEY,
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
    "nextRunAt" DATETIME,
    "lastFiredAt" DATETIME,
    "lastOutcome" TEXT,
    "lastMessage" TEXT,
    "lastRunId" TEXT,
    CONSTRAINT "WorkflowSchedule_workflowId_fkey" FOREIGN KEY ("workflowId") REFERENCES "Workflow" ("id") ON DELETE CASCADE ON UPDATE CASCADE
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
