import fc from "fast-check";
import { expect, test } from "vitest";
import { startScene } from "@/test/support/scene";
import { connectSkills, unthrottled } from "@/test/support/skills";

const { url, addAgent } = await startScene();
const { call, ok, create, rest } = await connectSkills(url, (await addAgent(unthrottled)).api_key);

/** Each path's text, or null for a folder. A step answers the next one, or nothing if it must be refused. */
type Model = Map<string, string | null>;

const isUnder = (path: string, folder: string) => path === folder || path.startsWith(`${folder}/`);
const fold = (path: string) => path.toUpperCase();

function adding(model: Model, added: [string, string | null][]): Model | undefined {
  const next = new Map([...model, ...added]);
  for (const path of [...next.keys()]) {
    for (const { index } of path.matchAll(/\//g)) {
      if (typeof next.get(path.slice(0, index)) === "string") return undefined;
      next.set(path.slice(0, index), null);
    }
  }
  return new Set([...next.keys()].map(fold)).size === next.size ? next : undefined;
}

const without = (model: Model, root: string) => new Map([...model].filter(([path]) => !isUnder(path, root)));

const steps = {
  write_skill_file: (model, { path, content }) => model.get(path) !== null && adding(model, [[path, content]]),
  create_skill_folder: (model, { path }) => typeof model.get(path) !== "string" && adding(model, [[path, null]]),
  delete_skill_file: (model, { path }) => typeof model.get(path) === "string" && without(model, path),
  delete_skill_folder: (model, { path }) => model.get(path) === null && without(model, path),
  rename_skill_path(model: Model, { from_path: from, to_path: to }) {
    if (!model.has(from) || model.has(to) || fold(to).startsWith(`${fold(from)}/`)) return undefined;
    const moved = [...model].filter(([path]) => isUnder(path, from));
    return adding(
      without(model, from),
      moved.map(([path, content]) => [to + path.slice(from.length), content]),
    );
  },
};

// Names that collide by case, by composition and by expansion, and ones that sort between a folder and its contents.
const names = fc.constantFrom("a", "a", "A", "a b", "a.md", "b", "é", "e\u0301", "É", "ß", "ss");
const newPaths = fc.array(names, { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
/** A number picks among the paths that exist by then. */
const paths = fc.oneof(newPaths, fc.nat());
const action = (tool: string, input: object) => fc.record({ tool: fc.constant(tool), input: fc.record(input) });
const actions = fc.oneof(
  { weight: 3, arbitrary: action("write_skill_file", { path: paths, content: fc.string({ unit: "grapheme" }) }) },
  { weight: 3, arbitrary: action("rename_skill_path", { from_path: fc.nat(), to_path: paths }) },
  action("create_skill_folder", { path: paths }),
  action("delete_skill_file", { path: paths }),
  action("delete_skill_folder", { path: paths }),
  action("restore", { version: fc.nat() }),
);

async function readTree(skill_id: string, version: number, folder = ""): Promise<Model> {
  const found: Model = new Map();
  const query = new URLSearchParams({ path: folder, version: `${version}` });
  for (const { type, path } of (await rest(`GET /skills/${skill_id}/folder?${query}`)).body.entries) {
    if (path === "SKILL.md") continue;
    found.set(path, type === "file" ? (await ok("read_skill_file", { skill_id, path, version })).content : null);
    if (type === "folder") for (const entry of await readTree(skill_id, version, path)) found.set(...entry);
  }
  return found;
}

const isSame = (a: Model, b: Model) => a.size === b.size && [...a].every(([path, content]) => b.get(path) === content);

test("random file operations agree with a plain model, at every version", { timeout: 120_000 }, async () => {
  const outcomes = new Set<string>();
  const property = fc.asyncProperty(
    fc.array(actions, { minLength: 25, maxLength: 25 }),
    fc.nat(),
    async (run, pick) => {
      const skill_id = await create();
      const versions: Model[] = [new Map()];
      for (const { tool, input: drawn } of run) {
        const model = versions.at(-1);
        let next, answer;
        if (tool === "restore") {
          const index = drawn.version % versions.length;
          next = versions[index];
          answer = (await rest(`POST /skills/${skill_id}/restore`, { version: index + 1 })).body;
        } else {
          const mapValues = (object, change) =>
            Object.fromEntries(
              Object.entries(object).map(([name, value]) => [name, name.endsWith("path") ? change(value) : value]),
            );
          const input = mapValues(drawn, (path) =>
            typeof path === "number" ? ([...model.keys()][path % model.size] ?? "a") : path,
          );
          next = steps[tool](
            model,
            mapValues(input, (path) => path.normalize("NFC")),
          );
          answer = await call(tool, { skill_id, ...input });
        }
        outcomes.add(`${tool} ${next ? "done" : "refused"}`);
        expect(answer.error?.fault).toBe(next ? undefined : "caller");
        if (next && !isSame(next, model)) versions.push(next);

        const entries = [...versions.at(-1)];
        const isEmpty = (folder: string) => !entries.some(([path]) => path.startsWith(`${folder}/`));
        const { files, empty_folders, version } = await ok("list_skill_files", { skill_id });
        expect(version).toBe(versions.length);
        expect(new Map(files.map(({ path, size }) => [path, size]))).toEqual(
          new Map(entries.flatMap(([path, content]) => (content === null ? [] : [[path, Buffer.byteLength(content)]]))),
        );
        expect(empty_folders.sort()).toEqual(
          entries.flatMap(([path, content]) => (content === null && isEmpty(path) ? path : [])).sort(),
        );
      }
      for (const index of [pick % versions.length, versions.length - 1])
        expect(await readTree(skill_id, index + 1)).toEqual(versions[index]);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 16, endOnFailure: true });
  // Each tool both worked and was refused, and a restore worked.
  expect(outcomes.size).toBe(11);
});
