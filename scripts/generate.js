import { generateClients } from "./database/generate-clients.js";
import { runScript } from "./lib/script-error.js";
import { writeLogos } from "./prepare/logos.js";
import { writeProviderList } from "./prepare/provider-list.js";

await runScript(async () => {
  await writeProviderList();
  await writeLogos();
  await generateClients();
});
