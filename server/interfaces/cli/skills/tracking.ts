import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { configFolder } from "../gateway/sign-ins";

/** What a folder last had in common with a skill. It is kept outside, so that the folder holds the skill alone. */
export interface Tracking {
  skill_id: string;
  name: string;
  version: number;
  marks: Map<string, string>;
}

function trackingFile(url: string, folder: string): string {
  const digest = createHash("sha256").update(`${url} ${realpathSync(folder)}`);
  return join(configFolder(), "skills", `${digest.digest("hex")}.json`);
}

export function findTracking(url: string, folder: string): Tracking | undefined {
  try {
    const saved = JSON.parse(readFileSync(trackingFile(url, folder), "utf8")) as Tracking;
    return { ...saved, marks: new Map(saved.marks) };
  } catch {
    // Without it, every difference is a conflict, which is safe.
    return undefined;
  }
}

export function saveTracking(url: string, folder: string, { skill_id, name, version, marks }: Tracking): void {
  const file = trackingFile(url, folder);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, JSON.stringify({ skill_id, name, version, marks: [...marks] }));
}
