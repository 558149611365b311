import { ToolgateError } from "@/server/platform/errors";
import { limits, megabyte } from "@/server/platform/limits";
import { deadlineIn, type Deadline, type OutboundReply } from "@/server/platform/outbound/exchange";
import type { HeldCredential } from "@/server/providers/credential";
import { withFirstToken } from "@/server/providers/oauth/token-requests";
import { signedUrl } from "@/server/providers/signed-url";
import { displayUrl, secretsOf, targetOf } from "../connections/addresses";
import { redactError } from "../redaction/redaction";

export interface DocumentPlace {
  url: string;
  allowPrivateNetwork: boolean;
}

export const documentTooLarge = () =>
  new ToolgateError(
    "TOO_LARGE",
    `The API description is over the limit of ${limits.apiDescriptionBytes / megabyte} MB.`,
  );

/** Resolves with any status. */
export async function requestDocument(
  place: DocumentPlace,
  credential?: HeldCredential,
  deadline: Deadline = deadlineIn(limits.defaultTimeoutSeconds),
): Promise<OutboundReply> {
  const target = targetOf(new URL(place.url), place.allowPrivateNetwork, await withFirstToken(credential));
  try {
    return await target.http.send({
      url: signedUrl(target),
      method: "GET",
      headers: { accept: "application/json, application/yaml, */*;q=0.8" },
      secretHeaders: target.credential.headers,
      deadline,
      // A stream of events is no document, and may never end.
      readEvents: () => true,
    });
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    throw error.code === "TOO_LARGE" ? documentTooLarge() : redactError(error, secretsOf(target));
  } finally {
    void target.http.close();
  }
}

/** The credential is the API's. It goes to the document's host only if that is known to be the same. */
export async function fetchDocument(
  place: DocumentPlace,
  apiUrl?: string,
  credential?: HeldCredential,
): Promise<Buffer> {
  const url = new URL(place.url);
  const isApiHost = apiUrl !== undefined && new URL(apiUrl).origin === url.origin;
  const { status, body } = await requestDocument(place, isApiHost ? credential : undefined);
  if (status === 200) return body;
  const wantsCredential = (status === 401 || status === 403) && !(isApiHost && credential);
  const advice = wantsCredential
    ? " `auth` is sent for it only if `url` is on the same origin. Or paste it as `spec`."
    : "";
  const message = `The document at ${displayUrl(url)} can't be fetched: HTTP ${status}.${advice}`;
  throw new ToolgateError("UPSTREAM_ERROR", message, { upstream_status: status });
}
