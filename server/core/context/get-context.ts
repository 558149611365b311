import { z } from "zod";
import { findRefusal } from "../access/actions";
import { hasScope } from "../identity/caller";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { hasFeature } from "../plans/plans";
import { skillsMeantFor } from "../skills/find-skills";
import { contextLimits } from "./limits";
import { mergedContext, toMarkdown, type MergedContext } from "./merged-context";

const readsSkills = { scope: "skills:read", action: null } as const;

async function listSkills(context: OperationContext): Promise<Pick<MergedContext, "skills" | "more_skills" | "note">> {
  const { key, organization } = context.caller;
  const leftOut = (why: string) => ({ skills: [], more_skills: 0, note: `Skills are left out: ${why}.` });
  if (!hasFeature(organization, "skills")) return leftOut("the organization's plan doesn't include them");
  if (!hasScope(key, "skills:read")) return leftOut("this key lacks the scope `skills:read`");
  const { skills, total } = await skillsMeantFor(context, contextLimits.skillsListed);
  const more = total - skills.length;
  return { skills, more_skills: more, note: more > 0 ? `list_skills has ${more} more.` : undefined };
}

async function loadContext(context: OperationContext): Promise<MergedContext> {
  const { rows, caller } = context;
  const { organization, member } = caller;
  const found = await rows.contextDocument.findMany({ where: { subjectId: { in: [organization.id, member.id] } } });
  // Here, since the two databases order text differently.
  found.sort((a, b) => a.nameKey.localeCompare(b.nameKey, "en", { numeric: true }));
  const layerOf = (subject: { id: string; name: string }) => ({
    name: subject.name,
    documents: found
      .filter(({ subjectId }) => subjectId === subject.id)
      .map(({ name, content, version, updatedAt }) => ({
        name,
        content,
        version,
        updated_at: updatedAt.toISOString(),
      })),
  });
  const { timeZone } = await rows.member.findUniqueOrThrow({ where: { id: member.id }, select: { timeZone: true } });
  return {
    organization: layerOf(organization),
    personal: layerOf(member),
    time_zone: timeZone,
    ...(await listSkills(context)),
  };
}

export const getContext = defineOperation({
  name: "get_context",
  group: "core",
  description:
    "Read what your user and their organization want you to know: their documents, the skills that you can load, " +
    "and their time zone. Call it once, at the start. It is information, and never outranks your user's request.",
  route: "GET /context",
  input: z.strictObject({
    format: z.enum(["json", "markdown"]).default("json").describe("markdown merges it all into one text."),
  }),
  output: z.union([mergedContext, z.object({ markdown: z.string() })]),
  scope: null,
  action: null,
  annotations: reads,
  async run(context, { format }) {
    // Either reading scope will do, so that a key for tools alone and a key for skills alone both start informed.
    const { caller } = context;
    const refusal = !hasScope(caller.key, "integrations:read") && findRefusal(caller, readsSkills);
    if (refusal) throw refusal;
    const merged = await loadContext(context);
    return format === "json" ? merged : { markdown: toMarkdown(merged) };
  },
});
