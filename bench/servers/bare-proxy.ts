// Passes bytes on and looks at none of them: what one more hop costs in Node.
import { createServer, request } from "node:http";
import { listenOnLoopback } from "./listen";

const { hostname, port } = new URL(process.argv[2] ?? "");

listenOnLoopback(
  createServer((incoming, response) => {
    const { method, url: path, headers } = incoming;
    const outgoing = request({ hostname, port, method, path, headers });
    outgoing.on("response", (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers);
      reply.pipe(response);
    });
    outgoing.on("error", (error) => response.destroy(error));
    incoming.pipe(outgoing);
  }),
);
