-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN "approverId" TEXT;

-- AlterTable
ALTER TABLE "Service" ADD COLUMN "builtinDigest" TEXT;

-- CreateTable
CREATE TABLE "ConsentRule" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    CONSTRAINT "ConsentRule_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "ParameterDefaults" (
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "targetId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "values" TEXT NOT NULL,

    PRIMARY KEY ("subjectId", "targetId"),
    CONSTRAINT "ParameterDefaults_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "ConsentRule_serviceId_idx" ON "ConsentRule"("serviceId");

-- CreateIndex
CREATE INDEX "ParameterDefaults_serviceId_idx" ON "ParameterDefaults"("serviceId");
