// Preloaded into a real MCP server. It keeps the server on loopback, and notes its start and its port.
import { appendFileSync } from "node:fs";
import { Server } from "node:net";

const log = (entry) => appendFileSync(process.env.LOG_FILE, `${JSON.stringify(entry)}\n`);
log({ started: process.pid });

const { listen } = Server.prototype;
Server.prototype.listen = function (port, onListening) {
  this.once("listening", () => log({ port: this.address().port }));
  return listen.call(this, Number(port), "127.0.0.1", onListening);
};
