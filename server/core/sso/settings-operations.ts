import { domainToASCII } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Organization } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { requireUnlimitedKey } from "../access/actions";
import type { Guarded } from "../access/escalation-guard";
import { idField, lineField } from "../operations/fields";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { requireProvider } from "./provider-operations";

const storedSettings = z.object({
  provider_id: z.string().nullable(),
  required: z.boolean(),
  join_domains: z.array(z.string()),
  join_groups: z.array(z.string()),
});
const settings = storedSettings.extend({
  unlinked_count: z.int().describe("People who have yet to link the provider, and can't sign in while it is required."),
});

export function ssoSettingsOf(organization: Organization) {
  return {
    provider_id: organization.ssoProviderId,
    required: organization.ssoRequired,
    join_domains: JSON.parse(organization.joinDomains) as string[],
    join_groups: JSON.parse(organization.joinGroups) as string[],
  };
}

/** Matches the people whom requiring this provider shuts out. */
const unlinkedFrom = (issuer: string) => ({
  status: "active",
  account: { isOperator: false, identities: { none: { issuer } } },
});

async function readSettings(rows: ScopedTransaction, id: string): Promise<z.output<typeof settings>> {
  const found = await rows.organization.findUniqueOrThrow({ where: { id }, include: { ssoProvider: true } });
  const unlinked_count = found.ssoProvider
    ? await rows.member.count({ where: unlinkedFrom(found.ssoProvider.issuer) })
    : 0;
  return { ...ssoSettingsOf(found), unlinked_count };
}

const domainField = lineField(253)
  .overwrite((text) => text.replace(/^@|\.$/g, ""))
  .refine((text) => !/[/?#\\]/.test(text) && /^[a-z0-9-]+(\.[a-z0-9-]+)+$/.test(domainToASCII(text)), {
    error: ({ input }) => `must be a mail domain such as example.com, not "${String(input)}"`,
  })
  .overwrite(domainToASCII);

const byOwner = { scope: "admin", action: "owner" } as const;

export const getSsoSettings = defineOperation({
  name: "get_sso_settings",
  description: "Read the organization's provider, whether it is required, and who may join through it.",
  route: "GET /sso/settings",
  input: z.strictObject({}),
  output: settings,
  ...byOwner,
  annotations: reads,
  run: ({ rows, caller }) => readSettings(rows, caller.organization.id),
});

async function requireWayBackIn({ rows, author }: Guarded, providerId: string | null): Promise<void> {
  if (!providerId) throw invalidArgument("required", "needs a provider");
  const { name, issuer } = await requireProvider(rows, providerId);
  if ((await rows.member.count({ where: { id: author.member.id, ...unlinkedFrom(issuer) } })) === 0) return;
  const message = `Requiring ${name} would lock you out. Link it on your account page first.`;
  throw new ToolgateError("CONFLICT", message, { reason: "lockout" });
}

const distinctJson = (items: string[] | undefined) => items && JSON.stringify([...new Set(items)]);

export const updateSsoSettings = defineOperation({
  name: "update_sso_settings",
  description: "Choose the organization's provider, require it, or list who may join through it uninvited.",
  route: "PATCH /sso/settings",
  input: z.strictObject({
    provider_id: idField.nullable().optional(),
    required: z
      .boolean()
      .optional()
      .describe("Ends password sign-in, and password sessions, for all but the operator."),
    join_domains: z.array(domainField).max(100).optional().describe("Of verified addresses. Subdomains don't count."),
    join_groups: z.array(lineField(256).min(1)).max(100).optional().describe("As in the provider's groups claim."),
    expected: storedSettings
      .optional()
      .describe("The settings that you last saw. CONFLICT if they have changed since."),
  }),
  output: settings,
  ...byOwner,
  annotations: overwrites,
  run: (context, { provider_id, required, join_domains, join_groups, expected }) =>
    context.change([], async (guarded) => {
      const { rows, record, author } = guarded;
      const { id } = author.organization;
      requireUnlimitedKey(author, "change how people sign in");
      if (provider_id) await requireProvider(rows, provider_id);
      const before = await rows.organization.findUniqueOrThrow({ where: { id } });
      if (expected && !isDeepStrictEqual(expected, ssoSettingsOf(before)))
        throw new ToolgateError(
          "CONFLICT",
          "Someone else changed these settings meanwhile. Reload them, and try again.",
        );
      const after = await rows.organization.update({
        where: { id },
        data: {
          ssoProviderId: provider_id,
          ssoRequired: required,
          joinDomains: distinctJson(join_domains),
          joinGroups: distinctJson(join_groups),
        },
      });
      if (after.ssoRequired) await requireWayBackIn(guarded, after.ssoProviderId);
      record({ type: "sso", subjectId: id, before: ssoSettingsOf(before), after: ssoSettingsOf(after) });
      return readSettings(rows, id);
    }),
});
