import { canonicalJson } from "@/server/platform/canonical-json";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, mapLeaves, type Json } from "@/server/platform/json";
import { quoted } from "@/server/platform/text";
import { hiddenMark } from "../../connections/program-secrets";

// A file holds `${TG_NAME}` in place of a secret, and `$${` for a `${` that is meant as it is. The prefix keeps a file
// from reading any variable that was not set for it.

const placeholder = /\$\$\{|\$\{([^{}]*)\}/g;
const variableName = /^TG_\w+$/;

/** Stands where a secret was not given, in a service that is never called while it does. */
export const unfilledMark = "unfilled-placeholder";

export const escaped = (text: string) => text.replaceAll("${", () => "$${");

const namesIn = (text: string) => [...text.matchAll(placeholder)].flatMap(([, name]) => name?.trim() ?? []);
export const isOnlyPlaceholder = (text: Json | undefined) => typeof text === "string" && /^\$\{[^{}]*\}$/.test(text);

/** Equal for two templates that differ only in what they call their placeholders. */
export const shapeOf = (template: Json | undefined) =>
  canonicalJson(template ?? null).replace(placeholder, (all, name?: string) => (name === undefined ? all : "${}"));

/** Writes placeholders, each with a name of its own. */
export class Hider {
  private readonly taken = new Set<string>();

  /** `known` are hidden wherever they turn up. */
  constructor(private readonly known: string[] = []) {}

  placeholder(...words: string[]): string {
    const plain = ["TG", ...words].join("_").toUpperCase().replace(/\W+/g, "_");
    let name = plain;
    for (let number = 2; this.taken.has(name); number++) name = `${plain}_${number}`;
    this.taken.add(name);
    return `\${${name}}`;
  }

  knows(text: string): boolean {
    return this.known.some((one) => text.includes(one));
  }

  /** For text in which `hiddenMark` stands for each secret. */
  template(shown: string, ...words: string[]): string {
    const marked = [unfilledMark, ...this.known].reduce((text, one) => text.replaceAll(one, hiddenMark), shown);
    return escaped(marked).replaceAll(hiddenMark, () => this.placeholder(...words));
  }
}

/** A stored value, and its template. */
export interface Stored {
  actual: Json | undefined;
  shown: Json | undefined;
}

function leavesOf(value: Json | undefined, path = ""): [string, Json | undefined][] {
  if (!Array.isArray(value) && !isJsonObject(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) => leavesOf(item, `${path}/${JSON.stringify(key)}`));
}

export const secretStates = ["given", "stored", "missing"] as const;

/** The values that came with a file. */
export class Secrets {
  /** By a placeholder's name. */
  readonly uses = new Map<string, { state: (typeof secretStates)[number]; services: Set<string> }>();
  private readonly given: Map<string, string>;

  constructor(given: Record<string, string>) {
    // A CI system sets a secret that it lacks to nothing, and a file's last line end is no part of one.
    const entries = Object.entries(given).map(([name, value]) => [name, value.replace(/\r?\n$/, "")] as const);
    this.given = new Map(entries.filter(([, value]) => value.trim()));
  }

  get values(): string[] {
    return [...this.given.values()].sort((a, b) => b.length - a.length);
  }

  /** The names of those that have gone into the service so far. */
  givenFor(service: string): string[] {
    return [...this.given.keys()].filter((name) => this.uses.get(name)?.services.has(service));
  }

  /** `unfilled` are the placeholders that were not given, and that `stored` could not stand in for. */
  fill<Value extends Json>(service: string, template: Value, stored?: Stored): { value: Value; unfilled: string[] } {
    const names = leavesOf(template).flatMap(([, leaf]) => (typeof leaf === "string" ? namesIn(leaf) : []));
    const strays = names.filter((name) => !variableName.test(name));
    if (strays.length > 0) {
      const advice = "A placeholder's name starts with TG_. For the text ${ itself, write $${.";
      throw new ToolgateError("INVALID_ARGUMENTS", `${quoted(strays)} can't be filled in. ${advice}`);
    }
    const absent = names.filter((name) => !this.given.has(name));
    const kept = absent.length > 0 && stored ? this.keeping(template, stored) : undefined;
    const value = kept ?? mapLeaves(template, (leaf) => this.fillLeaf(leaf));
    const state = JSON.stringify(value).includes(unfilledMark) ? "missing" : "stored";
    for (const name of names) {
      const use = this.uses.get(name) ?? { state, services: new Set() };
      if (this.given.has(name)) use.state = "given";
      else if (state === "missing") use.state = state;
      use.services.add(service);
      this.uses.set(name, use);
    }
    return { value: value as Value, unfilled: kept === undefined ? absent : [] };
  }

  private fillLeaf(leaf: Json): Json {
    if (typeof leaf !== "string") return leaf;
    return leaf.replace(placeholder, (_all, name?: string) =>
      name === undefined ? "${" : (this.given.get(name.trim()) ?? unfilledMark),
    );
  }

  /** A stored secret stays only where it is, with all around it as it is: else a file could send it elsewhere. */
  private keeping(template: Json, stored: Stored): Json | undefined {
    const [actual, shown] = [new Map(leavesOf(stored.actual)), new Map(leavesOf(stored.shown))];
    const leaves = leavesOf(template);
    const filled = leaves.map(([path, leaf = null]) => {
      const names = typeof leaf === "string" ? namesIn(leaf) : [];
      if (names.every((name) => this.given.has(name))) {
        const value = this.fillLeaf(leaf);
        const isSame = JSON.stringify(value) === JSON.stringify(actual.get(path));
        return isSame || isOnlyPlaceholder(shown.get(path)) ? value : undefined;
      }
      const fits = isOnlyPlaceholder(leaf) || shapeOf(leaf) === shapeOf(shown.get(path));
      return fits && !names.some((name) => this.given.has(name)) ? actual.get(path) : undefined;
    });
    if (leaves.length !== actual.size || filled.includes(undefined)) return undefined;
    return mapLeaves(template, () => filled.shift() as Json);
  }
}
