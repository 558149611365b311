-- AlterTable
ALTER TABLE "Service" ADD COLUMN "description" TEXT;

-- AlterTable
ALTER TABLE "Tool" ADD COLUMN "outputSchema" TEXT;
ALTER TABLE "Tool" ADD COLUMN "tags" TEXT;
ALTER TABLE "Tool" ADD COLUMN "version" TEXT;

-- AlterTable
ALTER TABLE "ToolChange" ADD COLUMN "outputSchema" TEXT;
ALTER TABLE "ToolChange" ADD COLUMN "tags" TEXT;
ALTER TABLE "ToolChange" ADD COLUMN "version" TEXT;

-- AlterTable
ALTER TABLE "Skill" ADD COLUMN "historyBytes" INTEGER NOT NULL DEFAULT 0;
UPDATE "Skill" SET "historyBytes" = "byteCount";
