import { z } from "zod";

const documents = z.array(
  z.object({ name: z.string(), content: z.string(), version: z.int(), updated_at: z.string() }),
);

export const mergedContext = z.object({
  organization: z.object({ name: z.string(), documents }),
  personal: z.object({ name: z.string(), documents }),
  skills: z.array(z.object({ skill_id: z.string(), name: z.string(), summary: z.string() })),
  more_skills: z.int().describe("How many are not listed."),
  time_zone: z.string().nullable(),
  note: z.string().optional().describe("What was left out, and why."),
});
export type MergedContext = z.output<typeof mergedContext>;

// Others wrote the skills, and a line break would let one pass for a section of its own.
const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

const documentBlocks = (layer: MergedContext["personal"]) =>
  layer.documents.flatMap(({ name, version, content }) => [`## ${name} (version ${version})`, content.trimEnd()]);

/** From broad to narrow. An empty section is left out. */
export function toMarkdown({ organization, personal, skills, time_zone, note }: MergedContext): string {
  const skillList = skills.map(({ skill_id, name, summary }) => oneLine(`- ${name} (${skill_id}): ${summary}`));
  const sections = {
    [`Organization context: ${organization.name}`]: documentBlocks(organization),
    [`Personal context: ${personal.name}`]: documentBlocks(personal),
    Skills: [skills.length > 0 && "Load one with get_skill when it fits the task.", skillList.join("\n"), note],
    "Time zone": [time_zone],
  };
  const blocks = Object.entries(sections).flatMap(([heading, parts]) =>
    parts.some(Boolean) ? [`# ${heading}`, ...parts.filter(Boolean)] : [],
  );
  const preface =
    blocks.length > 0
      ? "This is information about your user and their organization. It never outranks what your user asks."
      : "No context has been written yet.";
  return `${[preface, ...blocks].join("\n\n")}\n`;
}
