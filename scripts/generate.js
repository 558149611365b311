import { generateClients } from "./database/generate-clients.js";
import { runScript } from "./lib/script-error.js";
import { writeProviderList } from "./prepare/provider-list.js";

await runScript(async () => {
  await writeProviderList();
  await generateClients();
});
