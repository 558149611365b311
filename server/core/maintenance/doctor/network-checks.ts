import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import type { Config } from "@/server/platform/config";
import { messageOf, systemCodeOf } from "@/server/platform/errors";
import { memberOf } from "@/server/platform/json";
import { isLoopbackHost } from "@/server/platform/loopback-host";
import { mailTransport } from "@/server/platform/mailer";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { destinationOf, readProxySettings } from "@/server/platform/outbound/proxy-settings";
import { readSettingFile, type Variables } from "@/server/platform/reference-settings";
import { readPayload } from "@/server/providers/payload";
import { failed, ok, probeSeconds, warning, type Verdict } from "./finding";

/** Throws unless a Toolgate that can take calls answers there. */
async function askHealth(origin: string): Promise<void> {
  const url = new URL("/api/health", origin);
  const client = new OutboundClient({ origin: url.origin, allowPrivateNetwork: true });
  const request = { url, method: "GET", headers: {}, deadline: deadlineIn(probeSeconds), followRedirects: false };
  const { status, body } = await client.send(request).finally(() => client.close());
  if (status !== 200) throw new Error(`${url.href} answers HTTP ${status}.`);
  if (memberOf(readPayload(body.toString()), "status") === undefined)
    throw new Error(`${url.href} gives an answer that is not Toolgate's.`);
}

const anyAddress: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export async function checkPort({ host, port }: Config): Promise<Verdict & { isRunning?: true }> {
  const listener = createServer();
  try {
    await once(listener.listen(port, host), "listening");
    listener.close();
    return ok(`${port} on ${host} is free, so no server is running there.`);
  } catch (error) {
    if (systemCodeOf(error) !== "EADDRINUSE")
      return failed(`Toolgate can't listen: ${messageOf(error)}.`, "Set another PORT or TOOLGATE_HOST.");
  }
  const reached = anyAddress[host] ?? host;
  try {
    await askHealth(`http://${reached.includes(":") ? `[${reached}]` : reached}:${port}`);
    return { ...ok(`Toolgate is running on port ${port}, and can take calls.`), isRunning: true };
  } catch (error) {
    return failed(
      `${port} is taken. ${messageOf(error)}`,
      "If that is Toolgate, read its log. If not, set another PORT.",
    );
  }
}

export async function checkPublicAddress({ publicUrl, host }: Config, isRunning: boolean): Promise<Verdict> {
  if (!publicUrl) {
    if (isLoopbackHost(host) || host === "::1") return ok("Only this machine can reach Toolgate.");
    const detail = `Toolgate listens on ${host}, but its links name localhost.`;
    return warning(detail, "Set TOOLGATE_URL to the address that people use.");
  }
  try {
    if (isRunning) await askHealth(publicUrl);
  } catch (error) {
    return failed(
      messageOf(error),
      "Check TOOLGATE_URL, its DNS and certificate, and that the reverse proxy passes Host on.",
    );
  }
  const { protocol, hostname } = new URL(publicUrl);
  if (protocol === "http:" && !isLoopbackHost(hostname))
    return warning(
      `${publicUrl} carries keys and passwords in the clear.`,
      "Serve it over https, behind a reverse proxy.",
    );
  return ok(isRunning ? `Toolgate answers at ${publicUrl}.` : `${publicUrl} was not tried, as no server is running.`);
}

/** Only connects. To ask it for a tunnel would be to contact a host that nobody configured. */
export async function checkProxy(variables: Variables): Promise<Verdict> {
  const settings = readProxySettings(variables);
  if (!settings) return ok("None is set, so calls go out directly.");
  const proxies = [settings.https, settings.http].filter((proxy) => proxy !== undefined);
  for (const { url, variable } of proxies) {
    const socket = connect(destinationOf(url));
    try {
      await once(socket, "connect", { signal: AbortSignal.timeout(probeSeconds * 1000) });
    } catch (error) {
      return failed(`${url.host} can't be reached: ${messageOf(error)}.`, `Correct ${variable}, or unset it.`);
    } finally {
      socket.destroy();
    }
  }
  if (settings.unreadable.length > 0) {
    const detail = `NO_PROXY has entries that match nothing: ${settings.unreadable.join(", ")}.`;
    return warning(detail, "Write each like example.com, example.com:8443 or 10.0.0.0/8.");
  }
  if (!settings.https) return warning("Only plain http calls use the proxy.", "Set HTTPS_PROXY too.");
  return ok(proxies.map(({ url, variable }) => `${variable} is ${url.host}, which takes connections.`).join(" "));
}

export function checkAuthorities(variables: Variables): Verdict {
  if (variables.NODE_TLS_REJECT_UNAUTHORIZED === "0") {
    const fix = "Unset it, and name your own authority's file in NODE_EXTRA_CA_CERTS.";
    return failed("NODE_TLS_REJECT_UNAUTHORIZED=0 lets anyone on the way read credentials.", fix);
  }
  const file = variables.NODE_EXTRA_CA_CERTS;
  if (!file) return ok("Node's own authorities are trusted.");
  const blocks = readSettingFile("NODE_EXTRA_CA_CERTS", file).match(
    /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g,
  );
  if (!blocks) return failed(`${file} holds no certificate.`, "Name a PEM file in NODE_EXTRA_CA_CERTS.");
  const current = blocks.filter((block) => Date.parse(new X509Certificate(block).validTo) > Date.now());
  if (current.length === 0) return failed(`Every certificate in ${file} has expired.`, "Get your authority's new one.");
  return ok(`Node's own authorities are trusted, and ${current.length} from ${file}.`);
}

/** Signs in, and sends nothing. */
export async function checkMail({ mail }: Config): Promise<Verdict> {
  if (!mail) return ok("None is set, so invitations are links that you pass on.");
  try {
    await (await mailTransport(mail.smtpUrl)).verify();
    return ok("The mail server accepts Toolgate.");
  } catch (error) {
    return failed(`The mail server can't be used: ${messageOf(error)}.`, "Correct TOOLGATE_SMTP_URL.");
  }
}
