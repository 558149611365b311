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
    "keyId" TEXT,
    "halt" TEXT,
    "haltedById" TEXT,
    "consentRevision" INTEGER,
    "nextRunAt" TIMESTAMP(3),
    "lastFiredAt" TIMESTAMP(3),
    "lastOutcome" TEXT,
    "lastMessage" TEXT,
    "lastRunId" TEXT,

    CONSTRAINT "WorkflowSchedule_pkey" PRIMARY KEY ("workflowId")
);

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
ALTER TABLE "WorkflowSchedule" ADD CONSTRAINT "WorkflowSchedule_workflowId_fkey" FOREIGN KEY ("workflowId") REFERENCES "Workflow"("id") ON DELETE CASCADE ON UPDATE CASCADE;
