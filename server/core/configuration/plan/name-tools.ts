import type { CatalogTool } from "../../catalog/catalog";
import { nameTools } from "../../catalog/tool-names";
import { plainNameOf } from "../export/describe-tools";
import type { ConfigurationFile } from "../file-schema";
import type { Path } from "../file/faults";
import { fault, type Plan } from "./plan";
import { keyOf } from "./read-definition";
import type { ReadService } from "./read-service";

// Rules name tools, so a tool must get the name that the file means: else a denial would land on another.

/** Where the file gives a name to one of an upstream's tools, by that tool's source key. */
export type Pins = Map<string, { name: string; path: Path }>;

export const bySourceKey = (tools: CatalogTool[] = []) => new Map(tools.map((tool) => [tool.stored.sourceKey, tool]));

function pinsOf({ entry, path, definitions }: ReadService): Pins {
  const pins: Pins = new Map();
  for (const [index, one] of definitions?.tools.entries() ?? [])
    pins.set(keyOf(one), { name: one.name, path: [...(definitions?.path ?? []), "tools", index] });
  for (const [index, { name, source_name, occurrence }] of entry.tools.entries())
    if (source_name !== undefined)
      pins.set(keyOf({ source_name, occurrence }), { name, path: [...path, "tools", index] });
  return pins;
}

export class ToolNamer {
  /** The tools that a rule or a setting of the file speaks of. */
  readonly named: ReadonlySet<string>;
  private readonly taken: Set<string>;

  constructor(
    private readonly plan: Plan,
    { organization, services = [], groups = [], people = [], agents = [] }: ConfigurationFile,
  ) {
    const subjects = [...groups, ...people, ...agents];
    this.taken = new Set(plan.snapshot.catalog.tools.keys());
    this.named = new Set([
      ...services.flatMap(({ tools }) => tools.map(({ name }) => name)),
      ...subjects.flatMap(({ allow_tools }) => allow_tools),
      ...[...subjects, ...(organization ? [organization] : [])].flatMap((rules) => [
        ...rules.deny_tools,
        ...[...rules.parameter_policies, ...rules.consent_rules].flatMap(({ tool }) => tool ?? []),
      ]),
    ]);
  }

  /** Sets aside the names that the file gives. Call it for every service before any name is made up. */
  async reserve(read: ReadService, wantedKeys: Pick<Set<string>, "has">): Promise<Pins> {
    const { service, current } = read;
    const [pins, existing] = [pinsOf(read), bySourceKey(current?.tools)];
    for (const [key, { name, path }] of pins) {
      const tool = existing.get(key);
      await this.plan.attempt(path, () => {
        if (tool && tool.name !== name)
          throw fault(`The tool with that source name is \`${tool.name}\` here, and can't be renamed.`);
        if (tool) return;
        if (this.taken.has(name)) throw fault(`The name \`${name}\` is another tool's here.`);
        if (!name.startsWith(`${service.name}_`) || !/^[a-z0-9_]+$/.test(name))
          throw fault(`The name must start with \`${service.name}_\`, and be letters, digits and _.`);
        // One that its upstream lacks keeps its name too, so that its rules fail and don't land on a newcomer.
        if (wantedKeys.has(key) || this.named.has(name)) this.taken.add(name);
      });
    }
    return pins;
  }

  async makeUp({ service, path }: ReadService, sourceNames: string[]): Promise<string[]> {
    if (sourceNames.length === 0) return [];
    const rivals = [...this.taken].filter((name) => name.startsWith(service.name));
    const names = await nameTools(service.name, sourceNames, rivals);
    for (const [index, name] of names.entries()) {
      this.taken.add(name);
      if (!/_[\da-f]{6}$/.test(name)) continue;
      const sourceName = sourceNames[index] as string;
      await this.plan.attempt(path, async () => {
        const plain = await plainNameOf(service.name, sourceName);
        if (plain === name || !this.named.has(plain)) return;
        throw fault(
          `Its tool "${sourceName}" can't be named \`${plain}\`, which is another's, so a rule on that name would miss it. ` +
            `List it under \`tools\` with that \`source_name\` and a name such as \`${name}\`.`,
        );
      });
    }
    return names;
  }
}
