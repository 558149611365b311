import { z } from "zod";
import type { Config } from "@/server/platform/config";
import { hashPassword } from "@/server/platform/crypto/passwords";
import { isSameSecret } from "@/server/platform/crypto/tokens";
import { StartupError, ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { parseInput } from "@/server/platform/parse-input";
import { installBuiltins } from "../builtins/install-builtins";
import type { Core } from "../core";
import { labelField } from "../operations/fields";
import { definePublicOperation } from "../operations/public-operation";
import { emailField, passwordField } from "./account-fields";
import { foundOrganization } from "./found-organization";
import { newKeyRow } from "./key-rows";
import { keyChange } from "./key-description";

const claimInput = z.strictObject({
  token: z.string().trim(),
  name: labelField,
  email: emailField,
  password: passwordField,
  organization_name: labelField,
});

type Claim = Omit<z.output<typeof claimInput>, "token"> & { apiKey?: string; sourceAddress?: string };

export async function isClaimed(core: Core): Promise<boolean> {
  return (await core.database.client.instance.count({ where: { claimedAt: { not: null } } })) > 0;
}

// Derived, so every restart and replica prints the same link. It opens nothing once the instance is claimed.
const setupToken = (core: Core) => core.keyring.secretFor("setup link");

export function setupLink(core: Core): string {
  return `${core.publicUrl}/setup?token=${setupToken(core)}`;
}

export const claimInstance = definePublicOperation({
  name: "claim_instance",
  input: claimInput,
  readOnly: false,
  async run({ core, origin }, { token, ...details }) {
    if (!isSameSecret(token, setupToken(core))) {
      throw new ToolgateError(
        "PERMISSION_DENIED",
        "This setup link is not valid. Open the one that the server printed when it started.",
      );
    }
    if (!(await claim(core, { ...details, sourceAddress: origin.sourceAddress }))) {
      throw new ToolgateError("CONFLICT", "This instance already has its operator. Sign in instead.");
    }
    return { email: details.email };
  },
});

const initVariables = z.strictObject({
  TOOLGATE_INIT_EMAIL: emailField,
  TOOLGATE_INIT_PASSWORD: passwordField,
  TOOLGATE_INIT_API_KEY: z
    .string()
    .min(32)
    .regex(/^[\x21-\x7e]*$/, "must be ASCII with no spaces, since it is sent in a header")
    .optional(),
});

export async function claimByEnvironment(core: Core, { email, password, apiKey }: Config["init"]): Promise<void> {
  if (!(email || password || apiKey) || (await isClaimed(core))) return;
  try {
    const given = { TOOLGATE_INIT_EMAIL: email, TOOLGATE_INIT_PASSWORD: password, TOOLGATE_INIT_API_KEY: apiKey };
    const variables = parseInput(initVariables, given);
    await claim(core, {
      name: "Operator",
      organization_name: "My organization",
      email: variables.TOOLGATE_INIT_EMAIL,
      password: variables.TOOLGATE_INIT_PASSWORD,
      apiKey: variables.TOOLGATE_INIT_API_KEY,
    });
  } catch (error) {
    throw error instanceof ToolgateError ? new StartupError(error.message) : error;
  }
}

/** Answers false if someone else came first. */
async function claim(
  core: Core,
  { name, email, password, organization_name, apiKey, sourceAddress }: Claim,
): Promise<boolean> {
  const passwordHash = await hashPassword(password);
  const organizationId = await core.database.client.$transaction(async (rows) => {
    const { count } = await rows.instance.updateMany({ where: { claimedAt: null }, data: { claimedAt: new Date() } });
    if (count === 0) return undefined;
    const account = await rows.account.create({ data: { id: newId(), email, passwordHash, isOperator: true } });
    return foundOrganization(rows, {
      name: organization_name,
      owner: { accountId: account.id, email, name },
      sourceAddress,
      furnish: apiKey
        ? async (membership) => {
            const limits = { scopes: ["all"], requireConfirmation: false } as const;
            return keyChange(
              undefined,
              await rows.apiKey.create({ data: newKeyRow({ ...membership, name: "Initial key", apiKey, limits }) }),
            );
          }
        : undefined,
    });
  });
  if (organizationId) await installBuiltins(core, organizationId);
  return organizationId !== undefined;
}
