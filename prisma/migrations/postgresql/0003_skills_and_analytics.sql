-- AlterTable
ALTER TABLE "Member" ADD COLUMN     "timeZone" TEXT;

-- AlterTable
ALTER TABLE "Organization" ADD COLUMN     "limitsPublishing" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "payloadDays" INTEGER DEFAULT 30,
ADD COLUMN     "recordDays" INTEGER,
ADD COLUMN     "storesPayloads" BOOLEAN NOT NULL DEFAULT true;
