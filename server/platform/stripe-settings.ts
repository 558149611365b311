import { StartupError } from "./errors";
import type { Variables } from "./reference-settings";

/** The operator's own Stripe account, through which members buy credits. */
export interface StripeSettings {
  secretKey: string;
  webhookSecret: string;
  /** An origin. */
  apiUrl: string;
}

export function readStripeSettings(variables: Variables): StripeSettings | undefined {
  const setting = (name: string) => variables[`TOOLGATE_STRIPE_${name}`]?.trim() || undefined;
  const [secretKey, webhookSecret] = [setting("SECRET_KEY"), setting("WEBHOOK_SECRET")];
  if (!secretKey && !webhookSecret) return undefined;
  if (!secretKey || !webhookSecret)
    throw new StartupError(
      "Set both TOOLGATE_STRIPE_SECRET_KEY and TOOLGATE_STRIPE_WEBHOOK_SECRET, or neither: without the webhook, a payment would never be credited.",
    );
  if (!/^[sr]k_[\x21-\x7e]+$/.test(secretKey))
    throw new StartupError(
      "TOOLGATE_STRIPE_SECRET_KEY must be a secret or restricted key, which starts with sk_ or rk_.",
    );
  const url = URL.parse(setting("API_URL") ?? "https://api.stripe.com");
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}/`)
    throw new StartupError("TOOLGATE_STRIPE_API_URL must be an http or https address with no path.");
  return { secretKey, webhookSecret, apiUrl: url.origin };
}
