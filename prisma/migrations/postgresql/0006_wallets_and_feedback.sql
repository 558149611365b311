-- AlterTable
ALTER TABLE "Approval" ADD COLUMN     "costCents" INTEGER;

-- AlterTable
ALTER TABLE "Member" ADD COLUMN     "contactEmail" TEXT;

-- CreateTable
CREATE TABLE "ToolRating" (
    "organizationId" TEXT NOT NULL,
    "toolId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "rating" INTEGER NOT NULL,
    "comment" TEXT,
    "ratedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "ToolRating_pkey" PRIMARY KEY ("toolId","memberId")
);

-- CreateTable
CREATE TABLE "Report" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "toolName" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "memberCount" INTEGER NOT NULL,
    "description" TEXT,
    "firstAt" TIMESTAMP(3) NOT NULL,
    "lastAt" TIMESTAMP(3) NOT NULL,
    "reopenedAt" TIMESTAMP(3),
    "closedAt" TIMESTAMP(3),
    "closedByName" TEXT,
    "note" TEXT,

    CONSTRAINT "Report_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ReportEntry" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "reportId" TEXT NOT NULL,
    "memberId" TEXT,
    "description" TEXT,
    "logIds" TEXT NOT NULL,
    "filedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "ReportEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "PaymentWallet" (
    "organizationId" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "sealedKey" TEXT NOT NULL,
    "network" TEXT NOT NULL,
    "asset" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PaymentWallet_pkey" PRIMARY KEY ("organizationId")
);

-- CreateTable
CREATE TABLE "PaidService" (
    "serviceId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "maxPriceMicros" INTEGER NOT NULL,
    "payTo" TEXT,

    CONSTRAINT "PaidService_pkey" PRIMARY KEY ("serviceId")
);

-- CreateTable
CREATE TABLE "RateWindow" (
    "id" TEXT NOT NULL,
    "endsMs" BIGINT NOT NULL,
    "taken" BIGINT NOT NULL,
    "added" BIGINT NOT NULL,

    CONSTRAINT "RateWindow_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LedgerEntry" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "kind" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "debit" TEXT NOT NULL,
    "credit" TEXT NOT NULL,
    "micros" BIGINT NOT NULL,
    "toolName" TEXT,
    "executionId" TEXT,
    "authorId" TEXT,
    "note" TEXT,
    "isUnknown" BOOLEAN NOT NULL,

    CONSTRAINT "LedgerEntry_pkey" PRIMARY KEY ("organizationId","kind","id")
);

-- CreateTable
CREATE TABLE "Hold" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "micros" BIGINT NOT NULL,
    "toolName" TEXT NOT NULL,
    "executionId" TEXT NOT NULL,
    "budgetIds" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Hold_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Tally" (
    "memberId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "micros" BIGINT NOT NULL,

    CONSTRAINT "Tally_pkey" PRIMARY KEY ("memberId","name")
);

-- CreateTable
CREATE TABLE "DailySpend" (
    "organizationId" TEXT NOT NULL,
    "day" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "toolName" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "micros" BIGINT NOT NULL,
    "entries" BIGINT NOT NULL,

    CONSTRAINT "DailySpend_pkey" PRIMARY KEY ("organizationId","day","memberId","toolName","kind")
);

-- CreateTable
CREATE TABLE "SpendingLimit" (
    "subjectId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "granted" TEXT NOT NULL,
    "lowered" TEXT NOT NULL,
    "creatorIds" TEXT NOT NULL,

    CONSTRAINT "SpendingLimit_pkey" PRIMARY KEY ("subjectId")
);

-- CreateTable
CREATE TABLE "Checkout" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "micros" BIGINT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "paidAt" TIMESTAMP(3),

    CONSTRAINT "Checkout_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Report_organizationId_status_lastAt_idx" ON "Report"("organizationId", "status", "lastAt");

-- CreateIndex
CREATE INDEX "Report_toolName_idx" ON "Report"("toolName");

-- CreateIndex
CREATE INDEX "ReportEntry_reportId_memberId_idx" ON "ReportEntry"("reportId", "memberId");

-- CreateIndex
CREATE INDEX "ReportEntry_memberId_filedAt_idx" ON "ReportEntry"("memberId", "filedAt");

-- CreateIndex
CREATE INDEX "PaidService_organizationId_idx" ON "PaidService"("organizationId");

-- CreateIndex
CREATE INDEX "LedgerEntry_memberId_kind_id_idx" ON "LedgerEntry"("memberId", "kind", "id");

-- CreateIndex
CREATE INDEX "Tally_organizationId_name_idx" ON "Tally"("organizationId", "name");

-- CreateIndex
CREATE INDEX "SpendingLimit_organizationId_idx" ON "SpendingLimit"("organizationId");

-- CreateIndex
CREATE UNIQUE INDEX "Checkout_sessionId_key" ON "Checkout"("sessionId");

-- CreateIndex
CREATE INDEX "Checkout_memberId_createdAt_idx" ON "Checkout"("memberId", "createdAt");

-- AddForeignKey
ALTER TABLE "ToolRating" ADD CONSTRAINT "ToolRating_toolId_fkey" FOREIGN KEY ("toolId") REFERENCES "Tool"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ReportEntry" ADD CONSTRAINT "ReportEntry_reportId_fkey" FOREIGN KEY ("reportId") REFERENCES "Report"("id") ON DELETE CASCADE ON UPDATE CASCADE;
