import { z } from "zod";
import { oauthPaths } from "./addresses";

// The device flow's messages (RFC 8628), for its endpoints and for the OpenAPI document.

const deviceCodeRequest = z.object({
  client_name: z.string().optional().describe("What the person is shown. Send this or client_id."),
  client_id: z.string().optional().describe("A registered client's, or any name for the program."),
  scope: z.string().optional().describe("Separated by spaces. Default: all but admin."),
});

export const deviceCodeAnswer = z.object({
  device_code: z.string().describe("To poll with. Keep it secret."),
  user_code: z.string().describe("For the person to enter."),
  verification_uri: z.string(),
  verification_url: z.string().describe("The same as verification_uri."),
  verification_uri_complete: z.string().describe("With the code filled in."),
  expires_in: z.int(),
  interval: z.int().describe("Seconds to wait between polls."),
});

const deviceTokenRequest = z.object({
  device_code: z.string(),
  client_id: z.string().optional(),
  grant_type: z.string().optional(),
});

export const deviceTokenAnswer = z.object({
  access_token: z.string().describe("Works as an API key, until it is revoked or expires."),
  api_key: z.string().describe("The same as access_token."),
  token_type: z.literal("Bearer"),
  scope: z.string(),
  expires_in: z.int().optional().describe("Absent if it never expires."),
});

export const oauthFailure = z.object({ error: z.string(), error_description: z.string() });

export const deviceRoutes = [
  {
    name: "start_device_sign_in",
    path: oauthPaths.deviceCode,
    description: "Get a code for a person to approve in a browser (RFC 8628). It needs no key.",
    request: deviceCodeRequest,
    answer: deviceCodeAnswer,
  },
  {
    name: "finish_device_sign_in",
    path: oauthPaths.deviceToken,
    description:
      "Exchange an approved device code for a token. Until then it answers 400 with `error` authorization_pending " +
      "or slow_down; access_denied and expired_token are final.",
    request: deviceTokenRequest,
    answer: deviceTokenAnswer,
  },
];
