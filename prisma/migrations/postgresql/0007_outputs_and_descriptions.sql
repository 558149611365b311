-- AlterTable
ALTER TABLE "Service" ADD COLUMN     "description" TEXT;

-- AlterTable
ALTER TABLE "Tool" ADD COLUMN     "outputSchema" TEXT,
ADD COLUMN     "tags" TEXT,
ADD COLUMN     "version" TEXT;

-- AlterTable
ALTER TABLE "ToolChange" ADD COLUMN     "outputSchema" TEXT,
ADD COLUMN     "tags" TEXT,
ADD COLUMN     "version" TEXT;

-- AlterTable
ALTER TABLE "Skill" ADD COLUMN "historyBytes" INTEGER NOT NULL DEFAULT 0;
UPDATE "Skill" SET "historyBytes" = "byteCount";
