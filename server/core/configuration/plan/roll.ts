import { nearestNames } from "@/server/platform/text";
import type { SubjectType } from "../../access/subjects";
import type { Member, Subject } from "../../identity/caller";
import type { Names } from "../export/describe-rules";
import { nameKey, type RulesEntry } from "../file-schema";
import type { Path } from "../file/faults";
import { fault } from "./plan";

/** One whose rules the file gives. */
export interface RuledSubject {
  type: SubjectType;
  /** With the rules that it has now. */
  subject: Subject;
  label: string;
  entry: RulesEntry;
  path: Path;
}

/** Things by what the file calls them, in any letter case. */
class Directory<Thing> {
  private readonly things = new Map<string, Thing>();

  constructor(private readonly kind: string) {}

  set(name: string, thing: Thing): void {
    this.things.set(nameKey(name), thing);
  }

  get(name: string): Thing | undefined {
    return this.things.get(nameKey(name));
  }

  delete(name: string): void {
    this.things.delete(nameKey(name));
  }

  require(name: string): Thing {
    const thing = this.get(name);
    if (thing) return thing;
    const [nearest] = nearestNames(nameKey(name), this.things.keys(), 1);
    throw fault(`There is no ${this.kind} "${name}". Add it to the file${nearest ? `, or try "${nearest}"` : ""}.`);
  }
}

/** All who will be there once a plan is applied. */
export class Roll {
  readonly members = new Directory<Member>("person or agent");
  readonly groups = new Directory<{ id: string }>("group");
  readonly policies = new Directory<{ id: string; name: string }>("management policy");
  readonly ruled: RuledSubject[] = [];
  /** By a member's id. */
  readonly joinedGroups = new Map<string, Subject[]>();
  readonly deletedPolicyIds = new Set<string>();

  constructor(readonly names: Names) {}
}
