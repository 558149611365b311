import { readConfig, type Config } from "@/server/platform/config";
import type { Variables } from "@/server/platform/reference-settings";
import { checkDatabase } from "./database-checks";
import { findingsOf, ok, type Finding } from "./finding";
import { checkDataFolder, checkFreeSpace, checkNode, checkOpenFiles } from "./machine-checks";
import { checkAuthorities, checkMail, checkPort, checkProxy, checkPublicAddress } from "./network-checks";

/** Changes nothing, and contacts only what the settings name. */
export async function examine(variables: Variables): Promise<Finding[]> {
  let config = undefined as Config | undefined;
  const findings = [
    ...(await findingsOf("node", checkNode)),
    ...(await findingsOf("open files", checkOpenFiles)),
    ...(await findingsOf("settings", () => {
      config = readConfig(variables);
      return ok("Every variable is valid.");
    })),
    ...(await findingsOf("certificates", () => checkAuthorities(variables))),
    ...(await findingsOf("proxy", () => checkProxy(variables))),
  ];
  return config ? [...findings, ...(await examineWith(config))] : findings;
}

async function examineWith(config: Config): Promise<Finding[]> {
  const { databaseUrl, dataDir } = config;
  const { isRunning = false, ...port } = await checkPort(config);
  return [
    ...(databaseUrl ? [] : await findingsOf("data folder", () => checkDataFolder(dataDir))),
    ...(databaseUrl ? [] : await findingsOf("free space", () => checkFreeSpace(dataDir))),
    ...(await checkDatabase(config)),
    { check: "port", ...port },
    ...(await findingsOf("public address", () => checkPublicAddress(config, isRunning))),
    ...(await findingsOf("mail", () => checkMail(config))),
  ];
}
