import { collisionKey } from "./format/paths";

/** A file's bytes, by where they are kept. */
export interface Content {
  id: string;
  /** SHA-256, in hex. */
  digest: string;
  size: number;
  isText: boolean;
}

export interface Place {
  path: string;
  key: string;
}

export interface FolderEntry extends Place {
  type: "folder";
}

export interface FileEntry extends Place {
  type: "file";
  content: Content;
  executable: boolean;
}

export type Entry = FileEntry | FolderEntry;

/** An entry that is new has no `before`, one that is gone no `after`, and one that moved has two paths. */
export interface EntryChange {
  before?: Entry;
  after?: Entry;
}

// A name holds no control character, so by these keys a folder's contents follow it with nothing between.
const separator = "\x01";
const pastSeparator = "\x02";

export const placeOf = (path: string): Place => ({ path, key: collisionKey(path).replaceAll("/", separator) });
export const isInside = (inner: Place, folder: Place) => inner.key.startsWith(folder.key + separator);
export const isFile = (entry: Entry) => entry.type === "file";

function firstFrom(entries: readonly Entry[], key: string): number {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((entries[middle] as Entry).key < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A skill's files and folders at one version, in the order of their paths. It never changes. */
export class Tree {
  readonly files: FileEntry[] = [];
  readonly emptyFolders: FolderEntry[] = [];
  readonly byteCount: number = 0;

  constructor(readonly entries: readonly Entry[] = []) {
    for (const [index, entry] of entries.entries()) {
      if (isFile(entry)) {
        this.files.push(entry);
        this.byteCount += entry.content.size;
      } else if (!entries[index + 1]?.key.startsWith(entry.key + separator)) this.emptyFolders.push(entry);
    }
  }

  /** The entry with that key, whose path may be spelled otherwise. */
  get(key: string): Entry | undefined {
    const entry = this.entries[firstFrom(this.entries, key)];
    return entry?.key === key ? entry : undefined;
  }

  /** Everything in a folder, at any depth. */
  within({ key }: Place): Entry[] {
    return this.entries.slice(firstFrom(this.entries, key + separator), firstFrom(this.entries, key + pastSeparator));
  }

  /** What lies directly in a folder or at the top, folders first. */
  childrenOf(folder?: Place): Entry[] {
    const entries = folder ? this.within(folder) : this.entries;
    const [folders, files]: [Entry[], Entry[]] = [[], []];
    for (let index = 0; index < entries.length;) {
      const entry = entries[index] as Entry;
      (isFile(entry) ? files : folders).push(entry);
      index = isFile(entry) ? index + 1 : firstFrom(entries, entry.key + pastSeparator);
    }
    return folders.concat(files);
  }

  with(changes: readonly EntryChange[]): Tree {
    const entries = [...this.entries];
    for (const { before } of changes) if (before) entries.splice(firstFrom(entries, before.key), 1);
    for (const { after } of changes) if (after) entries.splice(firstFrom(entries, after.key), 0, after);
    return new Tree(entries);
  }

  /** What turns this tree into one of `wanted`. */
  changesTo(wanted: readonly Entry[]): EntryChange[] {
    const keys = new Set(wanted.map(({ key }) => key));
    return [
      ...this.entries.filter(({ key }) => !keys.has(key)).map((before) => ({ before })),
      ...wanted.flatMap((after) => changeOf(this.get(after.key), after)),
    ];
  }
}

/** None, if the two are alike. */
export function changeOf(before: Entry | undefined, after: Entry): EntryChange[] {
  const stateOf = (entry: Entry) => (isFile(entry) ? `${entry.content.digest} ${entry.executable}` : "");
  return before?.path === after.path && stateOf(before) === stateOf(after) ? [] : [{ before, after }];
}
