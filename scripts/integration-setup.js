import { writeProviderList } from "./prepare/provider-list.js";
import { bundleServer } from "./prepare/server-bundle.js";

/** Integration tests run `dist/main.js`, so Vitest builds it before them. */
export async function setup() {
  await writeProviderList();
  await bundleServer();
}
