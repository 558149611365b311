import type { ClientFile } from "./clients";

/** Where each platform keeps applications' settings: under home, unless the variable says otherwise. */
const settingsFolders = {
  darwin: { label: "macOS", underHome: "Library/Application Support", variable: undefined },
  win32: { label: "Windows", underHome: "AppData/Roaming", variable: "APPDATA" },
  linux: { label: "Linux", underHome: ".config", variable: "XDG_CONFIG_HOME" },
};

export interface Machine {
  platform: string;
  home: string;
  env: Record<string, string | undefined>;
}

/** The parts of the path of a client's file for all projects. */
export function userFileParts({ base, folder, name, movedBy }: ClientFile["user"], machine: Machine): string[] {
  const { platform, home, env } = machine;
  const inBase = folder ? [folder, name] : [name];
  const moved = movedBy && env[movedBy.variable];
  if (moved) return movedBy.replaces === "folder" ? [moved, name] : [moved, ...inBase];
  if (base === "home") return [home, ...inBase];
  const { underHome, variable } = settingsFolders[platform === "darwin" || platform === "win32" ? platform : "linux"];
  const settings = variable && env[variable];
  return settings ? [settings, ...inBase] : [home, underHome, ...inBase];
}

/** The paths as a person looks for them, with the platform where they differ. */
export function userFileNames(user: ClientFile["user"]): { platform?: string; path: string }[] {
  const pathOn = (platform: string) => {
    const path = userFileParts(user, { platform, home: "~", env: { APPDATA: "%APPDATA%" } }).join("/");
    return platform === "win32" ? path.replaceAll("/", "\\") : path;
  };
  if (user.base === "home") return [{ path: pathOn("linux") }];
  return Object.entries(settingsFolders).map(([platform, { label }]) => ({ platform: label, path: pathOn(platform) }));
}
