import { ToolgateError } from "@/server/platform/errors";
import { quoted } from "@/server/platform/text";
import { hidePlace, type Place } from "../export/describe-service";
import type { ServiceEntry } from "../file-schema";
import { Hider } from "../file/placeholders";
import { followsFromAnother, type Plan } from "./plan";

// A plan asks new services for their tools. With a file from someone else, that alone could give a secret away or run
// their program, before anyone has seen a plan.

/** From the file's text, since a secret may be part of the host. */
const originIn = (template: string) => /^[\w+]+:\/\/[^/?#]+/.exec(template)?.[0] ?? template;

function describeContact({ secrets }: Plan, entry: ServiceEntry, place: Place, isUnread: boolean): string | undefined {
  const given = secrets.givenFor(entry.name);
  const { url, command, args = [], env } = hidePlace(place, entry.name, new Hider(secrets.values));
  if (command !== undefined) {
    const parts = [`start \`${[command, ...args].join(" ")}\` on the gateway's machine`];
    if (env) parts.push(`with its variables ${Object.keys(env).join(", ")}`);
    if (given.length > 0) parts.push(`and give it ${given.join(", ")}`);
    return isUnread ? undefined : parts.join(", ");
  }
  const tokenUrl = entry.auth?.type === "client_credentials" ? entry.auth.token_url : undefined;
  const origins = [place.isSystem ? url : (entry.url ?? url), entry.spec_url, tokenUrl].flatMap((one) =>
    one ? originIn(one) : [],
  );
  if (origins.length === 0) origins.push("the address in its document");
  return given.length > 0 ? `send ${given.join(", ")} to ${[...new Set(origins)].join(" or ")}` : undefined;
}

/** Call it once the entry's secrets are filled in, and before its upstream is asked. */
export function askBeforeContact(plan: Plan, entry: ServiceEntry, place: Place, isUnread: boolean): void {
  const contact = plan.asksFirst && describeContact(plan, entry, place, isUnread);
  if (!contact) return;
  plan.questions.push(`For ${quoted([entry.name])}, ${contact}`);
  throw followsFromAnother;
}

export function needsConsent(questions: string[]): ToolgateError {
  const steps = questions.toSorted();
  const message = ["To read the tools of this file's services, the plan would have to:", ...steps].join("\n- ");
  return new ToolgateError("CONFIRMATION_REQUIRED", message, { steps });
}
