import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { PageNeedsPlan } from "@/components/plans/page-needs-plan";
import { skillListInput, skillListParams } from "@/components/skills/list/list-params";
import { SkillsView } from "@/components/skills/list/skills-view";

export const metadata = { title: "Skills" };

export default async function SkillsPage({ searchParams }: PageProps<"/skills">) {
  const me = await requireMe();
  if (!me.organization.features.includes("skills")) return <PageNeedsPlan feature="skills" title="Skills" />;
  await preload(trpc.list_skills.queryOptions(skillListInput(await createLoader(skillListParams)(searchParams))));
  return (
    <WithQueries>
      <SkillsView />
    </WithQueries>
  );
}
