import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Agent, request } from "undici";
import type { Certificate } from "./certificate";
import { answersOk, freePort, startProgram } from "./program";

/** The API server and etcd, with no controllers and no kubelet: objects are stored, and nothing runs. */
export async function startKubernetes({ cert, certFile, keyFile }: Certificate) {
  const peers = `http://127.0.0.1:${await freePort()}`;
  const etcd = await startProgram({
    program: "etcd",
    args: ({ port }) => [
      ...[`--listen-client-urls=http://127.0.0.1:${port}`, `--advertise-client-urls=http://127.0.0.1:${port}`],
      ...[
        `--listen-peer-urls=${peers}`,
        `--initial-advertise-peer-urls=${peers}`,
        `--initial-cluster=default=${peers}`,
        "--unsafe-no-fsync",
      ],
    ],
    isReady: ({ port }) => answersOk(`http://127.0.0.1:${port}/health`),
  });
  const tokens = { admin: "kubernetes-admin-token", nobody: "kubernetes-powerless-token" };
  const dispatcher = new Agent({ connect: { ca: cert } });

  async function send(port: number, route: string, body?: object) {
    const [method = "", path = ""] = route.split(" ");
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const headers = { authorization: `Bearer ${tokens.admin}`, "content-type": type };
    const reply = await request(`https://127.0.0.1:${port}${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
      dispatcher,
    });
    const text = await reply.body.text();
    if (reply.statusCode >= 300) throw new Error(`${route}: ${text}`);
    return text.startsWith("{") ? JSON.parse(text) : text;
  }

  const server = await startProgram({
    program: "kube-apiserver",
    prepare: ({ folder }) =>
      writeFile(join(folder, "tokens.csv"), `${tokens.admin},admin,1,system:masters\n${tokens.nobody},nobody,2\n`),
    args: ({ port }) => [
      ...[
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        `--secure-port=${port}`,
        "--endpoint-reconciler-type=none",
      ],
      ...[
        `--etcd-servers=http://127.0.0.1:${etcd.port}`,
        `--tls-cert-file=${certFile}`,
        `--tls-private-key-file=${keyFile}`,
      ],
      ...[`--service-account-key-file=${certFile}`, `--service-account-signing-key-file=${keyFile}`],
      ...["--service-account-issuer=https://localhost", "--service-cluster-ip-range=10.0.0.0/24"],
      ...["--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--disable-admission-plugins=ServiceAccount"],
      "--kubelet-preferred-address-types=InternalIP",
    ],
    isReady: ({ port }) => send(port, "GET /readyz").then(() => send(port, "GET /api/v1/namespaces/default")),
  });
  return {
    url: `https://127.0.0.1:${server.port}`,
    tokens,
    /** As the admin: `"POST /api/v1/namespaces"`. */
    send: (route: string, body?: object) => send(server.port, route, body),
    stop: () => Promise.all([server.stop(), etcd.stop(), dispatcher.destroy()]),
  };
}

/** What the API server asks for a pod's log. Each container has printed `lineCount` numbered lines. */
export async function startKubeletStandIn(certificate: Certificate, lineCount: number) {
  const asked: URL[] = [];
  const server = createServer(certificate, ({ url = "" }, response) => {
    const address = new URL(url, "https://localhost");
    const lines = Array.from({ length: lineCount }, (_, index) => `line ${index + 1}\n`);
    asked.push(address);
    response.end(lines.slice(-Number(address.searchParams.get("tailLines"))).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, asked, stop: () => server.close().closeAllConnections() };
}
