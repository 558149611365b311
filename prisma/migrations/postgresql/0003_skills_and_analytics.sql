-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN     "blockedBy" TEXT,
ADD COLUMN     "notes" TEXT,
ADD COLUMN     "outputItems" INTEGER,
ADD COLUMN     "outputType" TEXT;

-- AlterTable
ALTER TABLE "Member" ADD COLUMN     "timeZone" TEXT;

-- AlterTable
ALTER TABLE "Organization" ADD COLUMN     "limitsPublishing" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "payloadDays" INTEGER DEFAULT 30,
ADD COLUMN     "recordDays" INTEGER,
ADD COLUMN     "storesPayloads" BOOLEAN NOT NULL DEFAULT true;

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
