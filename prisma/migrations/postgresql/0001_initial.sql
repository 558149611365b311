-- CreateTable
CREATE TABLE "Instance" (
    "id" INTEGER NOT NULL,
    "secretKeyId" TEXT NOT NULL,
    "claimedAt" TIMESTAMP(3),

    CONSTRAINT "Instance_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Account" (
    "id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "passwordHash" TEXT,
    "isOperator" BOOLEAN NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "tokenHash" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "providerId" TEXT,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("tokenHash")
);

-- CreateTable
CREATE TABLE "SsoProvider" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "issuer" TEXT NOT NULL,
    "clientId" TEXT NOT NULL,
    "sealedClientSecret" TEXT NOT NULL,
    "scopes" TEXT NOT NULL,
    "groupsClaim" TEXT NOT NULL,
    "allowPrivateNetwork" BOOLEAN NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "SsoProvider_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Identity" (
    "issuer" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "provesAddress" BOOLEAN NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Identity_pkey" PRIMARY KEY ("issuer","subject")
);

-- CreateTable
CREATE TABLE "Organization" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "plan" TEXT NOT NULL,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "maxKeyLifetimeDays" INTEGER,
    "forceConfirmation" BOOLEAN NOT NULL DEFAULT false,
    "ssoProviderId" TEXT,
    "ssoRequired" BOOLEAN NOT NULL DEFAULT false,
    "joinDomains" TEXT NOT NULL DEFAULT '[]',
    "joinGroups" TEXT NOT NULL DEFAULT '[]',
    "scimTokenHash" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Organization_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Member" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "accountId" TEXT,
    "formerAccountId" TEXT,
    "email" TEXT,
    "sponsorId" TEXT,
    "name" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "scimAttributes" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Member_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Invitation" (
    "memberId" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "tokenHash" TEXT NOT NULL,
    "invitedById" TEXT NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Invitation_pkey" PRIMARY KEY ("memberId")
);

-- CreateTable
CREATE TABLE "Group" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "nameKey" TEXT NOT NULL,
    "ssoGroup" TEXT,
    "scimAttributes" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Group_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "GroupMember" (
    "organizationId" TEXT NOT NULL,
    "groupId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,

    CONSTRAINT "GroupMember_pkey" PRIMARY KEY ("groupId","memberId")
);

-- CreateTable
CREATE TABLE "ActionPolicy" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "statements" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ActionPolicy_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ActionPolicyAttachment" (
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "policyId" TEXT NOT NULL,
    "use" TEXT NOT NULL,

    CONSTRAINT "ActionPolicyAttachment_pkey" PRIMARY KEY ("subjectId","policyId","use")
);

-- CreateTable
CREATE TABLE "ApiKey" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "scopes" TEXT NOT NULL,
    "allowedServices" TEXT,
    "allowedTools" TEXT,
    "requireConfirmation" BOOLEAN NOT NULL,
    "rateLimitPerMinute" INTEGER,
    "expiresAt" TIMESTAMP(3),
    "revokedAt" TIMESTAMP(3),
    "lastUsedAt" TIMESTAMP(3),
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ApiKey_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Service" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "displayName" TEXT NOT NULL,
    "sealedSource" TEXT NOT NULL,
    "defaultAccess" TEXT NOT NULL,
    "allowPrivateNetwork" BOOLEAN NOT NULL,
    "isReady" BOOLEAN NOT NULL DEFAULT false,
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "warnings" TEXT NOT NULL,
    "acceptsChanges" BOOLEAN NOT NULL,
    "refreshMinutes" INTEGER,
    "refreshDueAt" TIMESTAMP(3),
    "checkedAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "checkError" TEXT,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "linkRevision" INTEGER NOT NULL DEFAULT 1,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Service_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Tool" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,
    "sourceKey" TEXT NOT NULL,
    "sourceName" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "effect" TEXT NOT NULL,
    "deprecated" BOOLEAN NOT NULL,
    "inputSchema" TEXT NOT NULL,
    "binding" TEXT NOT NULL,
    "settings" TEXT NOT NULL DEFAULT '{}',
    "missingSince" TIMESTAMP(3),

    CONSTRAINT "Tool_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ToolChange" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "toolId" TEXT,
    "sourceKey" TEXT NOT NULL,
    "sourceName" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "effect" TEXT NOT NULL,
    "deprecated" BOOLEAN NOT NULL,
    "inputSchema" TEXT NOT NULL,
    "binding" TEXT NOT NULL,
    "dismissed" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ToolChange_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Connection" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "sealedCredential" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Connection_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AccessRule" (
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "targetId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "enabled" BOOLEAN NOT NULL,

    CONSTRAINT "AccessRule_pkey" PRIMARY KEY ("subjectId","targetId")
);

-- CreateTable
CREATE TABLE "ParameterPolicy" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "subjectId" TEXT NOT NULL,
    "toolId" TEXT NOT NULL,
    "field" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "inherited" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ParameterPolicy_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Confirmation" (
    "tokenHash" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "callDigest" TEXT NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Confirmation_pkey" PRIMARY KEY ("tokenHash")
);

-- CreateTable
CREATE TABLE "CallRecord" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "startedAt" TIMESTAMP(3) NOT NULL,
    "memberId" TEXT NOT NULL,
    "keyId" TEXT,
    "channel" TEXT NOT NULL,
    "client" TEXT,
    "sourceAddress" TEXT,
    "toolName" TEXT NOT NULL,
    "service" TEXT,
    "connectionId" TEXT,
    "sessionId" TEXT,
    "effect" TEXT,
    "rule" TEXT,
    "status" TEXT NOT NULL,
    "refused" BOOLEAN NOT NULL,
    "errorCode" TEXT,
    "errorCategory" TEXT,
    "fault" TEXT,
    "billable" BOOLEAN NOT NULL,
    "billingReason" TEXT NOT NULL,
    "durationMs" DOUBLE PRECISION,
    "upstreamMs" DOUBLE PRECISION,
    "argumentCount" INTEGER,
    "inputBytes" INTEGER,
    "outputBytes" INTEGER,

    CONSTRAINT "CallRecord_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "CallPayload" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "request" TEXT,
    "response" TEXT,

    CONSTRAINT "CallPayload_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "StoredResult" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "bytes" INTEGER NOT NULL,
    "pieceCount" INTEGER NOT NULL,

    CONSTRAINT "StoredResult_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "StoredResultPiece" (
    "resultId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "organizationId" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    CONSTRAINT "StoredResultPiece_pkey" PRIMARY KEY ("resultId","position")
);

-- CreateTable
CREATE TABLE "ChangeRecord" (
    "id" TEXT NOT NULL,
    "organizationId" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "authorId" TEXT,
    "keyId" TEXT,
    "sourceAddress" TEXT,
    "operation" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "subjectId" TEXT,
    "targetId" TEXT,
    "before" TEXT,
    "after" TEXT,

    CONSTRAINT "ChangeRecord_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Account_email_key" ON "Account"("email");

-- CreateIndex
CREATE INDEX "Session_accountId_idx" ON "Session"("accountId");

-- CreateIndex
CREATE INDEX "Session_memberId_idx" ON "Session"("memberId");

-- CreateIndex
CREATE UNIQUE INDEX "SsoProvider_issuer_key" ON "SsoProvider"("issuer");

-- CreateIndex
CREATE INDEX "Identity_accountId_idx" ON "Identity"("accountId");

-- CreateIndex
CREATE UNIQUE INDEX "Organization_scimTokenHash_key" ON "Organization"("scimTokenHash");

-- CreateIndex
CREATE INDEX "Member_organizationId_createdAt_idx" ON "Member"("organizationId", "createdAt");

-- CreateIndex
CREATE INDEX "Member_organizationId_email_idx" ON "Member"("organizationId", "email");

-- CreateIndex
CREATE INDEX "Member_sponsorId_idx" ON "Member"("sponsorId");

-- CreateIndex
CREATE UNIQUE INDEX "Member_accountId_organizationId_key" ON "Member"("accountId", "organizationId");

-- CreateIndex
CREATE UNIQUE INDEX "Invitation_tokenHash_key" ON "Invitation"("tokenHash");

-- CreateIndex
CREATE UNIQUE INDEX "Group_organizationId_nameKey_key" ON "Group"("organizationId", "nameKey");

-- CreateIndex
CREATE INDEX "GroupMember_memberId_idx" ON "GroupMember"("memberId");

-- CreateIndex
CREATE UNIQUE INDEX "ActionPolicy_organizationId_name_key" ON "ActionPolicy"("organizationId", "name");

-- CreateIndex
CREATE INDEX "ActionPolicyAttachment_policyId_idx" ON "ActionPolicyAttachment"("policyId");

-- CreateIndex
CREATE UNIQUE INDEX "ApiKey_hash_key" ON "ApiKey"("hash");

-- CreateIndex
CREATE INDEX "ApiKey_organizationId_memberId_idx" ON "ApiKey"("organizationId", "memberId");

-- CreateIndex
CREATE INDEX "Service_refreshDueAt_idx" ON "Service"("refreshDueAt");

-- CreateIndex
CREATE UNIQUE INDEX "Service_organizationId_name_key" ON "Service"("organizationId", "name");

-- CreateIndex
CREATE UNIQUE INDEX "Tool_name_organizationId_key" ON "Tool"("name", "organizationId");

-- CreateIndex
CREATE UNIQUE INDEX "Tool_serviceId_sourceKey_key" ON "Tool"("serviceId", "sourceKey");

-- CreateIndex
CREATE INDEX "ToolChange_toolId_idx" ON "ToolChange"("toolId");

-- CreateIndex
CREATE UNIQUE INDEX "ToolChange_serviceId_sourceKey_key" ON "ToolChange"("serviceId", "sourceKey");

-- CreateIndex
CREATE INDEX "Connection_serviceId_idx" ON "Connection"("serviceId");

-- CreateIndex
CREATE INDEX "AccessRule_serviceId_idx" ON "AccessRule"("serviceId");

-- CreateIndex
CREATE INDEX "ParameterPolicy_subjectId_idx" ON "ParameterPolicy"("subjectId");

-- CreateIndex
CREATE INDEX "ParameterPolicy_toolId_idx" ON "ParameterPolicy"("toolId");

-- CreateIndex
CREATE INDEX "Confirmation_organizationId_callDigest_idx" ON "Confirmation"("organizationId", "callDigest");

-- CreateIndex
CREATE INDEX "Confirmation_organizationId_expiresAt_idx" ON "Confirmation"("organizationId", "expiresAt");

-- CreateIndex
CREATE INDEX "CallRecord_organizationId_startedAt_id_idx" ON "CallRecord"("organizationId", "startedAt", "id");

-- CreateIndex
CREATE INDEX "CallRecord_memberId_startedAt_id_idx" ON "CallRecord"("memberId", "startedAt", "id");

-- CreateIndex
CREATE INDEX "StoredResult_organizationId_createdAt_idx" ON "StoredResult"("organizationId", "createdAt");

-- CreateIndex
CREATE INDEX "StoredResult_memberId_createdAt_idx" ON "StoredResult"("memberId", "createdAt");

-- CreateIndex
CREATE INDEX "ChangeRecord_organizationId_type_targetId_idx" ON "ChangeRecord"("organizationId", "type", "targetId");

-- CreateIndex
CREATE INDEX "ChangeRecord_subjectId_idx" ON "ChangeRecord"("subjectId");

-- CreateIndex
CREATE UNIQUE INDEX "ChangeRecord_organizationId_revision_position_key" ON "ChangeRecord"("organizationId", "revision", "position");

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_accountId_fkey" FOREIGN KEY ("accountId") REFERENCES "Account"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_memberId_fkey" FOREIGN KEY ("memberId") REFERENCES "Member"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Identity" ADD CONSTRAINT "Identity_accountId_fkey" FOREIGN KEY ("accountId") REFERENCES "Account"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Organization" ADD CONSTRAINT "Organization_ssoProviderId_fkey" FOREIGN KEY ("ssoProviderId") REFERENCES "SsoProvider"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Member" ADD CONSTRAINT "Member_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Member" ADD CONSTRAINT "Member_accountId_fkey" FOREIGN KEY ("accountId") REFERENCES "Account"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Member" ADD CONSTRAINT "Member_sponsorId_fkey" FOREIGN KEY ("sponsorId") REFERENCES "Member"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Invitation" ADD CONSTRAINT "Invitation_memberId_fkey" FOREIGN KEY ("memberId") REFERENCES "Member"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "GroupMember" ADD CONSTRAINT "GroupMember_groupId_fkey" FOREIGN KEY ("groupId") REFERENCES "Group"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "GroupMember" ADD CONSTRAINT "GroupMember_memberId_fkey" FOREIGN KEY ("memberId") REFERENCES "Member"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ActionPolicyAttachment" ADD CONSTRAINT "ActionPolicyAttachment_policyId_fkey" FOREIGN KEY ("policyId") REFERENCES "ActionPolicy"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ApiKey" ADD CONSTRAINT "ApiKey_memberId_fkey" FOREIGN KEY ("memberId") REFERENCES "Member"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Service" ADD CONSTRAINT "Service_organizationId_fkey" FOREIGN KEY ("organizationId") REFERENCES "Organization"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Tool" ADD CONSTRAINT "Tool_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ToolChange" ADD CONSTRAINT "ToolChange_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ToolChange" ADD CONSTRAINT "ToolChange_toolId_fkey" FOREIGN KEY ("toolId") REFERENCES "Tool"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Connection" ADD CONSTRAINT "Connection_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AccessRule" ADD CONSTRAINT "AccessRule_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "Service"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ParameterPolicy" ADD CONSTRAINT "ParameterPolicy_toolId_fkey" FOREIGN KEY ("toolId") REFERENCES "Tool"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "StoredResultPiece" ADD CONSTRAINT "StoredResultPiece_resultId_fkey" FOREIGN KEY ("resultId") REFERENCES "StoredResult"("id") ON DELETE CASCADE ON UPDATE CASCADE;
