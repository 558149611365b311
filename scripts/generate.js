import { generateClients } from "./database/generate-clients.js";
import { runScript } from "./lib/script-error.js";

await runScript(generateClients);
