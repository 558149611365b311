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
CREATE TABLE "RetentionMark" (
    "organizationId" TEXT NOT NULL,
    "recordsBefore" TIMESTAMP(3),
    "payloadsBefore" TIMESTAMP(3),

    CONSTRAINT "RetentionMark_pkey" PRIMARY KEY ("organizationId")
);
