import { spawn, type ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { inProject } from "@/scripts/lib/project.js";
import { ScriptError } from "@/scripts/lib/script-error.js";

export interface Address {
  url: string;
  setupToken: string;
}

/** The built server. Its whole environment is written here, so no setting of a real instance reaches it. */
export class Instance {
  private readonly child: ChildProcessByStdio<null, Readable, null>;
  readonly exited: Promise<unknown>;

  constructor(dataDir: string, port: string) {
    const env = {
      NODE_ENV: "production",
      PATH: process.env.PATH,
      HOME: dataDir,
      // Keeps Next.js from reading the project's `.env`.
      __NEXT_PROCESSED_ENV: "true",
      PORT: port,
      TOOLGATE_HOST: "127.0.0.1",
      TOOLGATE_DATA_DIR: dataDir,
      TOOLGATE_DEMO: "true",
      TOOLGATE_MCP_REGISTRY_URL: "off",
      TOOLGATE_APIS_GURU_URL: "off",
    } as const;
    this.child = spawn(process.execPath, [inProject("dist", "main.js")], { env, stdio: ["ignore", "pipe", "inherit"] });
    this.exited = once(this.child, "exit");
  }

  whenReady(): Promise<Address> {
    return new Promise((resolve, reject) => {
      let printed = "";
      this.child.stdout.on("data", (chunk: Buffer) => {
        const [, url, setupToken] = /(\S+)\/setup\?token=(\S+)\n/.exec((printed += chunk.toString())) ?? [];
        if (url && setupToken) resolve({ url, setupToken });
      });
      void this.exited.then(() => reject(new ScriptError("The demo's server didn't start.")));
    });
  }

  get endedWell(): boolean {
    return this.child.exitCode === 0;
  }

  kill(): void {
    this.child.kill("SIGKILL");
  }
}
