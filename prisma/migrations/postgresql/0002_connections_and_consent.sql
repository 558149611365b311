-- AlterTable
ALTER TABLE "CallRecord" ADD COLUMN     "approverId" TEXT;

-- AlterTable
ALTER TABLE "Service" ADD COLUMN     "builtinDigest" TEXT;

-- CreateTable
CREATE TABLE "ConsentRule" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,

    CONSTRAINT "ConsentRule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ParameterDefaults" (
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "targetId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "values" TEXT NOT NULL,

    CONSTRAINT "ParameterDefaults_pkey" PRIMARY KEY ("subjectId","targetId")
);

-- CreateIndex
CREATE INDEX "ConsentRule_serviceId_idx" ON "ConsentRule"("serviceId");

-- CreateIndex
CREATE INDEX "ParameterDefaults_serviceId_idx" ON "ParameterDefaults"("serviceId");

-- AddForeignKey
ALTER TABLE "ConsentRule" ADD CONSTRAINT "ConsentRule_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ParameterDefaults" ADD CONSTRAINT "ParameterDefaults_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service"("id") ON DELETE CASCADE ON UPDATE CASCADE;
