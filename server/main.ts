import { readConfig } from "./platform/config";
import { StartupError } from "./platform/errors";

const usage = `Usage:
  toolgate [serve]               Run the gateway
  toolgate reset-password EMAIL  Print a link that sets that person's password

From a clone, write \`npm start --\` in place of \`toolgate\`.`;

const isDevelopment = process.argv.includes("--dev");
const [command = "serve", ...operands] = process.argv.slice(2).filter((word) => word !== "--dev");

try {
  if (command === "serve" && operands.length === 0) {
    const { serve } = await import("./interfaces/cli/serve");
    await serve(readConfig(process.env), { isDevelopment });
  } else if (command === "reset-password" && operands.length === 1) {
    const { printResetLink } = await import("./interfaces/cli/reset-password");
    await printResetLink(readConfig(process.env), operands.join());
  } else {
    console.error(usage);
    process.exitCode = command === "--help" ? 0 : 2;
  }
} catch (error) {
  console.error(
    command === "serve" ? "Toolgate can't start." : "That didn't work.",
    error instanceof StartupError ? error.message : error,
  );
  process.exit(1);
}
