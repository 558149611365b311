import { join } from "node:path";
import { Option, type Command } from "commander";
import { slugOf } from "@/server/core/skills/format/slug";
import { Failure, isFailure } from "../failure";
import { gatewayOf } from "../gateway/gateway";
import { requireOperation } from "../operations/manifest";
import { defineOperationCommand } from "../operations/operation-command";
import { note, print, printJson } from "../output/print";
import { wantsJson } from "../shared-options";
import { pullSkill } from "./pull";
import { pushSkill, type PushOptions } from "./push";
import { findSkill, getSkill, listSkills, severalSkills, type Skill } from "./remote";
import { findTracking } from "./tracking";

export function defineSkills(command: Command): void {
  defineOperationCommand(command.command("list").summary("List the skills"), requireOperation("list_skills"));
  definePull(command.command("pull").summary("Write a skill into a folder, or update one"));
  definePush(command.command("push").summary("Make a skill of a folder, or a new version"));
}

interface PullOptions {
  dir?: string;
  into?: string;
  all?: true;
  force?: true;
}

function definePull(command: Command): void {
  command
    .description(
      "Write skills into folders named after them. A later pull keeps your edits, and changes nothing " +
        "if a file was edited on both sides. With no skill, it updates the current folder, or --into.",
    )
    .argument("[skills...]", "Names or ids")
    .option("--dir <folder>", "Where their folders go, such as ~/.claude/skills (default: the current folder)")
    .addOption(new Option("--into <folder>", "The one skill's own folder").conflicts(["dir", "all"]))
    .option("--all", "Every skill of your organization that you may read")
    .option("--force", "Drop your edits of the skill's files")
    .action(async (names: string[], { dir = ".", into, all, force }: PullOptions) => {
      if ((all && names.length > 0) || (into && names.length > 1) || names.some((name) => /^[./~]/.test(name)))
        throw new Failure("INVALID_ARGUMENTS", "Name skills or add --all, and give a folder with --dir or --into.");
      const gateway = gatewayOf(command);
      const skills: Skill[] = all ? await listSkills(gateway, { source: "organization" }) : [];
      for (const name of names) skills.push(await findSkill(gateway, name));
      if (!all && names.length === 0) {
        const tracking = findTracking(gateway.url, (into ??= dir));
        if (!tracking)
          throw new Failure(
            "INVALID_ARGUMENTS",
            `${into} was not pulled from ${gateway.url}. Name a skill, or add --all.`,
          );
        skills.push(await getSkill(gateway, tracking.skill_id));
      }
      if (skills.length === 0) note("There are no skills.");
      await forEachSkill(command, skills, all ?? skills.length > 1, async (skill) => {
        // Each would replace the other, in the one folder.
        const namesakes = force ? skills.filter(({ name }) => slugOf(name) === slugOf(skill.name)) : [];
        if (namesakes.some(({ skill_id }) => skill_id !== skill.skill_id))
          throw severalSkills(namesakes, "Pull each by its id, with --into:");
        const pulled = await pullSkill(gateway, skill, into ?? join(dir, slugOf(skill.name)), Boolean(force));
        const outcome = pulled.changed.length > 0 ? "Pulled" : "Nothing new in";
        return [pulled, `${outcome} ${skill.name}, version ${skill.version}: ${pulled.folder}`];
      });
    });
}

function definePush(command: Command): void {
  command
    .description(
      "Send each folder as a new version of the skill that it was pulled from or pushed to, or else as a new, " +
        "private skill. It stops if the gateway has a version that the folder lacks.",
    )
    .argument("[folders...]", "Each with a SKILL.md", ["."])
    .option("--skill <skill>", "The name or id of the skill to update")
    .addOption(new Option("--new", "Make a new skill in any case").conflicts("skill"))
    .option("--force", "Replace a version that the folder lacks. It stays in the history")
    .option("--follow-links", "Also send copies of what links outside the folder point to")
    .option("--with-env", "Send .env files too")
    .action(async (folders: string[], options: PushOptions) => {
      if (options.skill && folders.length > 1) throw new Failure("INVALID_ARGUMENTS", "--skill takes one folder.");
      const gateway = gatewayOf(command);
      await forEachSkill(command, folders, folders.length > 1, async (folder) => {
        const skill = await pushSkill(gateway, folder, options);
        return [skill, `${skill.name} is at version ${skill.version}, with the id ${skill.skill_id}.`];
      });
    });
}

/** Of several, one that conflicts doesn't hold up the rest. */
async function forEachSkill<Item>(
  command: Command,
  items: Item[],
  isList: boolean,
  transfer: (item: Item) => Promise<[answer: object, line: string]>,
): Promise<void> {
  const skills: object[] = [];
  const conflicts: string[] = [];
  for (const item of items) {
    try {
      const [answer, line] = await transfer(item);
      skills.push(answer);
      if (!wantsJson(command)) print(line);
    } catch (error) {
      if (!isList || !isFailure(error, "CONFLICT")) throw error;
      conflicts.push([typeof item === "string" && `${item}:`, error.message, error.advice].filter(Boolean).join(" "));
    }
  }
  if (conflicts.length > 0) {
    const message = `${conflicts.length} of ${items.length} skills were left as they are.\n${conflicts.join("\n")}`;
    throw new Failure("CONFLICT", message, { skills });
  }
  if (wantsJson(command)) printJson(isList ? { skills } : skills[0]);
}
