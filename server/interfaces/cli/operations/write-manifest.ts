// The build runs this, once the server is bundled.
import writeFileAtomic from "write-file-atomic";
import { operationSections } from "@/server/core/operations/all-operations";
import { routes } from "../../rest/routes";
import { manifestFile, type ManifestEntry } from "./manifest";

const manifest = Object.entries(operationSections).flatMap(([section, operations]) =>
  routes
    .filter(({ operation }) => operations.includes(operation))
    .map(({ operation, method, path, inputSchema }): ManifestEntry => {
      const { name, description, scope, takesFile, givesFile } = operation;
      const traits = { scope: scope ?? undefined, takesFile, givesFile };
      return { name, section, description, method, path, input: inputSchema, ...traits };
    }),
);

await writeFileAtomic(manifestFile, `[\n${manifest.map((entry) => JSON.stringify(entry)).join(",\n")}\n]\n`);
