-- CreateTable
CREATE TABLE "ToolRating" (
    "organizationId" TEXT NOT NULL,
    "toolId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "rating" INTEGER NOT NULL,
    "comment" TEXT,
    "ratedAt" DATETIME NOT NULL,

    PRIMARY KEY ("toolId", "memberId"),
    CONSTRAINT "ToolRating_toolId_fkey" FOREIGN KEY ("toolId") REFERENCES "Tool" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Report" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "toolName" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "memberCount" INTEGER NOT NULL,
    "firstAt" DATETIME NOT NULL,
    "lastAt" DATETIME NOT NULL,
    "reopenedAt" DATETIME,
    "closedAt" DATETIME,
    "closedByName" TEXT,
    "note" TEXT
);

-- CreateTable
CREATE TABLE "ReportEntry" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "organizationId" TEXT NOT NULL,
    "reportId" TEXT NOT NULL,
    "memberId" TEXT,
    "description" TEXT,
    "logIds" TEXT NOT NULL,
    "filedAt" DATETIME NOT NULL,
    CONSTRAINT "ReportEntry_reportId_fkey" FOREIGN KEY ("reportId") REFERENCES "Report" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Report_organizationId_status_lastAt_idx" ON "Report"("organizationId", "status", "lastAt");

-- CreateIndex
CREATE INDEX "Report_toolName_idx" ON "Report"("toolName");

-- CreateIndex
CREATE INDEX "ReportEntry_reportId_memberId_idx" ON "ReportEntry"("reportId", "memberId");

-- CreateIndex
CREATE INDEX "ReportEntry_memberId_filedAt_idx" ON "ReportEntry"("memberId", "filedAt");
