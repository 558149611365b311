import { isLoopbackHost } from "@/server/platform/loopback-host";
import { Failure } from "../failure";
import { latestSignIn } from "./sign-ins";

/** The origin of an address as people paste it: with `/mcp` or `/api/v1`, or with no scheme. */
export function originOf(text: string, source: string): string {
  const address = text.trim();
  const hasScheme = address.includes("://");
  const url = URL.parse(hasScheme ? address : `http://${address}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || !/^(\/mcp|\/api\/v1)?\/*$/.test(url.pathname)) {
    const message = `${source} must be the gateway's http or https address, such as https://tools.example.com.`;
    throw new Failure("INVALID_ARGUMENTS", message);
  }
  return hasScheme || isLoopbackHost(url.hostname) ? url.origin : new URL(`https://${address}`).origin;
}

export function findAddress(given: string | undefined): string {
  const { TOOLGATE_URL = "", PORT = "" } = process.env;
  if (given !== undefined) return originOf(given, "--url");
  if (TOOLGATE_URL.trim()) return originOf(TOOLGATE_URL, "TOOLGATE_URL");
  return latestSignIn()?.url ?? originOf(`localhost:${PORT.trim() || 3000}`, "localhost:$PORT");
}
