import { randomBytes } from "node:crypto";
import { ToolgateError } from "@/server/platform/errors";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { catalogOf, requireVisibleService } from "../catalog/lookup";
import { originOf } from "../catalog/service-source";
import type { ToolSettings } from "../catalog/tool-settings";
import { storeOwnCredential } from "../connections/store-credential";
import type { JudgedCall } from "../execution/judge";
import type { OperationContext } from "../operations/operation";
import type { CleanOutput } from "./clean-output";
import { KnownSecrets } from "./known-secrets";
import { redactText } from "./redaction";
import type { RedactionReport } from "./report";
import { isStandIn } from "./values";

type Capture = NonNullable<ToolSettings["capture_credential"]>;

/** Answers the report, with where the minted credential was stored or why it was not. Never rejects. */
export async function captureCredential(
  context: OperationContext,
  call: JudgedCall,
  { redaction, minted = "" }: Pick<CleanOutput, "minted" | "redaction">,
): Promise<RedactionReport | undefined> {
  const capture = call.tool.settings.capture_credential;
  if (!capture) return redaction;
  const { count = 0, fields = [] } = redaction ?? {};
  const { path, service } = capture;
  try {
    const { connection_id, name, message } = await store(context, call, capture, minted);
    const reason = `The new credential is masked, and is now your connection to \`${service}\`.`;
    return { count, reason, fields, stored_credentials: [{ path, service, connection_id, name, message }] };
  } catch (error) {
    const { code, message } = toToolgateError(error);
    const reason = "The call ran, but no credential was stored, and any that it made stays masked. Tell the user why.";
    return { count, reason, fields, capture_error: { code, message: redactText(message, [minted]) } };
  }
}

async function store(context: OperationContext, { tool, connection }: JudgedCall, capture: Capture, minted: string) {
  const { path, service: name, origin } = capture;
  if (isStandIn(minted.slice(0, 300)))
    throw new ToolgateError("NOT_FOUND", `The result has no credential at \`${path}\`. An admin can correct the path.`);
  // Else a shared credential would become a member's own, and outlast their access to it.
  if (KnownSecrets.of(connection.secrets).find(minted).length > 0)
    throw new ToolgateError("CONFLICT", `The value at \`${path}\` is the credential that this call was made with.`);

  const { source } = requireVisibleService(await catalogOf(context), context.caller, name).link;
  const [approved, current] = [
    name === tool.service.name ? originOf(tool.service.link.source) : origin,
    originOf(source),
  ];
  if (current !== approved) {
    const message = `\`${name}\` has moved since it was chosen for this tool's credentials. An owner must clear that setting and set it again.`;
    throw new ToolgateError("CONFLICT", message);
  }
  // A name of its own, so that it takes no connection's place.
  return storeOwnCredential(context, name, minted, { name: `From ${tool.name} ${randomBytes(4).toString("hex")}` });
}
