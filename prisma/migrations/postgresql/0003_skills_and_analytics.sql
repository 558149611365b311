-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN     "blockedBy" TEXT,
ADD COLUMN     "notes" TEXT,
ADD COLUMN     "outputItems" INTEGER,
ADD COLUMN     "outputType" TEXT;

-- AlterTable
ALTER TABLE "Member" ADD COLUMN     "timeZone" TEXT;

-- AlterTable
ALTER TABLE "Organization" ADD COLUMN     "limitsPublishing" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "payloadDays" INTEGER,
ADD COLUMN     "recordDays" INTEGER,
ADD COLUMN     "storesPayloads" BOOLEAN NOT NULL DEFAULT true;

-- AlterTable
ALTER TABLE "Webhook" ADD COLUMN     "events" TEXT NOT NULL DEFAULT 'approval.requested approval.decided';

-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "raisedAt" TIMESTAMP(3) NOT NULL,
    "resolvedAt" TIMESTAMP(3),
    "dismissedAt" TIMESTAMP(3),
    "dismissedByName" TEXT,
    "awaitsMail" BOOLEAN NOT NULL,

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AlertSettings" (
    "organizationId" TEXT NOT NULL,
    "settings" TEXT NOT NULL,

    CONSTRAINT "AlertSettings_pkey" PRIMARY KEY ("organizationId")
);

-- CreateTable
CREATE TABLE "AlertRound" (
    "id" INTEGER NOT NULL,
    "dueAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "AlertRound_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ContextDocument" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "nameKey" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "characters" INTEGER NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,
    "content" TEXT NOT NULL,

    CONSTRAINT "ContextDocument_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ContextRevision" (
    "organizationId" TEXT NOT NULL,
    "documentId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "authorId" TEXT NOT NULL,
    "keyId" TEXT,
    "restoredFrom" INTEGER,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "content" TEXT NOT NULL,

    CONSTRAINT "ContextRevision_pkey" PRIMARY KEY ("documentId","version")
);

-- CreateTable
CREATE TABLE "DeletedContextDocument" (
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "nameDigest" TEXT NOT NULL,
    "version" INTEGER NOT NULL,

    CONSTRAINT "DeletedContextDocument_pkey" PRIMARY KEY ("subjectId","nameDigest")
);

-- CreateTable
CREATE TABLE "Plan" (
    "name" TEXT NOT NULL,
    "monthlyCalls" INTEGER,
    "callsPerMinute" INTEGER NOT NULL,
    "features" TEXT NOT NULL,

    CONSTRAINT "Plan_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "CallCount" (
    "organizationId" TEXT NOT NULL,
    "month" TEXT NOT NULL,
    "slot" INTEGER NOT NULL,
    "calls" BIGINT NOT NULL,

    CONSTRAINT "CallCount_pkey" PRIMARY KEY ("organizationId","month","slot")
);

-- CreateTable
CREATE TABLE "FirstCount" (
    "id" INTEGER NOT NULL,

    CONSTRAINT "FirstCount_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "CallLease" (
    "organizationId" TEXT NOT NULL,
    "month" TEXT NOT NULL,
    "replicaId" TEXT NOT NULL,
    "calls" INTEGER NOT NULL,
    "renewedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "CallLease_pkey" PRIMARY KEY ("organizationId","month","replicaId")
);

-- CreateTable
CREATE TABLE "RetentionMark" (
    "organizationId" TEXT NOT NULL,
    "recordsBefore" TIMESTAMP(3),
    "recountedBefore" TIMESTAMP(3),
    "payloadsBefore" TIMESTAMP(3),

    CONSTRAINT "RetentionMark_pkey" PRIMARY KEY ("organizationId")
);

-- CreateTable
CREATE TABLE "Skill" (
    "id" TEXT NOT NULL,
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
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Skill_pkey" PRIMARY KEY ("id")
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
    "createdAt" TIMESTAMP(3) NOT NULL,
    "changes" TEXT NOT NULL,
    "snapshot" TEXT,

    CONSTRAINT "SkillRevision_pkey" PRIMARY KEY ("skillId","version")
);

-- CreateTable
CREATE TABLE "SkillChunk" (
    "organizationId" TEXT NOT NULL,
    "skillId" TEXT NOT NULL,
    "uploadId" TEXT NOT NULL,
    "contentId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "SkillChunk_pkey" PRIMARY KEY ("contentId","position")
);

-- CreateTable
CREATE TABLE "SkillLeftover" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "skillId" TEXT NOT NULL,
    "uploadId" TEXT,
    "sweepAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "SkillLeftover_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RecordBlock" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "fromMs" DOUBLE PRECISION NOT NULL,
    "toMs" DOUBLE PRECISION NOT NULL,
    "count" INTEGER NOT NULL,
    "endedMs" DOUBLE PRECISION NOT NULL,
    "recheckMs" DOUBLE PRECISION,
    "durations" BYTEA NOT NULL,
    "outcome" BYTEA NOT NULL,
    "tool" BYTEA NOT NULL,
    "member" BYTEA NOT NULL,
    "times" BYTEA NOT NULL,
    "key" BYTEA NOT NULL,
    "connection" BYTEA NOT NULL,
    "session" BYTEA NOT NULL,

    CONSTRAINT "RecordBlock_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "StaleSpan" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "fromMs" DOUBLE PRECISION NOT NULL,
    "toMs" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "StaleSpan_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "UsageSnapshot" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "expiresMs" DOUBLE PRECISION NOT NULL,
    "content" TEXT NOT NULL,

    CONSTRAINT "UsageSnapshot_pkey" PRIMARY KEY ("id")
);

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

-- AddForeignKey
ALTER TABLE "ContextRevision" ADD CONSTRAINT "ContextRevision_documentId_fkey" FOREIGN KEY ("documentId") REFERENCES "ContextDocument"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SkillRevision" ADD CONSTRAINT "SkillRevision_skillId_fkey" FOREIGN KEY ("skillId") REFERENCES "Skill"("id") ON DELETE CASCADE ON UPDATE CASCADE;
