import { posix } from "node:path";
import { ToolgateError } from "@/server/platform/errors";
import { skillLimits } from "../limits";
import { MAX_ZIP_ENTRIES, refuseEntry, type ZipEntry } from "./zip-reader";

const MAX_LINKS = 200;

/** An entry, and the names that lead to it. */
export interface Placed {
  entry: ZipEntry;
  names: string[];
}

/** A skill holds no symbolic links, so each becomes a copy of what it points to in the same zip. */
export class ZipLinks {
  readonly followed: string[] = [];
  private copyCount = 0;
  private listing?: { entry: ZipEntry; path: string }[];
  private readonly unpacked = new Map<ZipEntry, Promise<Buffer>>();

  constructor(private readonly all: Placed[]) {}

  async replaceIn(list: Placed[], passed: string[] = []): Promise<Placed[]> {
    const replaced: Placed[][] = [];
    for (const one of list) replaced.push(one.entry.kind === "link" ? await this.follow(one, passed) : [one]);
    return replaced.flat();
  }

  private async follow({ entry: link, names }: Placed, passed: string[]): Promise<Placed[]> {
    if (this.followed.push(link.name) > MAX_LINKS || this.copyCount > MAX_ZIP_ENTRIES) {
      const limit = `over ${MAX_LINKS} symbolic links, or links to over ${MAX_ZIP_ENTRIES} entries`;
      throw new ToolgateError("TOO_LARGE", `The zip's skills have ${limit}. Leave some out.`);
    }
    const advice = "Put a copy of the file in its place.";
    if (link.fault) throw refuseEntry(link, link.fault);
    if (passed.includes(link.name)) throw refuseEntry(link, `is a symbolic link that leads back to itself. ${advice}`);
    const target = link.size > skillLimits.pathBytes ? "" : (await link.read()).toString();
    const found = target && !posix.isAbsolute(target) ? this.at(posix.join(link.name, "..", target)) : [];
    if (found.length === 0) throw refuseEntry(link, `is a symbolic link to nothing in the zip. ${advice}`);
    this.copyCount += found.length;
    const copies = found.map((one) => ({ entry: this.copyOf(one.entry), names: [...names, ...one.names] }));
    return this.replaceIn(copies, [...passed, link.name]);
  }

  /** What lies at a path or under it, by its names from there. */
  private at(target: string): Placed[] {
    this.listing ??= this.all.map(({ entry, names }) => ({ entry, path: `${names.join("/")}/` }));
    const prefix = posix.join(target.normalize("NFC"), "/");
    return this.listing
      .filter(({ path }) => path.startsWith(prefix))
      .map(({ entry, path }) => ({ entry, names: path.slice(prefix.length).split("/").slice(0, -1) }));
  }

  /** However many links lead to an entry, they unpack it once. */
  private copyOf(entry: ZipEntry): ZipEntry {
    const read = () => {
      const bytes = this.unpacked.get(entry) ?? entry.read();
      this.unpacked.set(entry, bytes);
      return bytes;
    };
    return { ...entry, read };
  }
}
