import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll } from "vitest";

/** For loopback and any `otherNames`, and its own authority. */
export async function makeCertificate(...otherNames: string[]) {
  const folder = await mkdtemp(join(tmpdir(), "toolgate-certificate-"));
  afterAll(() => rm(folder, { recursive: true, force: true }));
  const [certFile, keyFile] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost";
  const names = ["subjectAltName=DNS:localhost,IP:127.0.0.1", ...otherNames].join(",DNS:");
  await promisify(execFile)("openssl", [...request.split(" "), "-addext", names, "-out", certFile, "-keyout", keyFile]);
  return { certFile, keyFile, cert: await readFile(certFile, "utf8"), key: await readFile(keyFile, "utf8") };
}

export type Certificate = Awaited<ReturnType<typeof makeCertificate>>;
