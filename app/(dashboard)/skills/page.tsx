import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { getT, titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { PageNeedsPlan } from "@/components/plans/page-needs-plan";
import { skillListInput, skillListParams } from "@/components/skills/list/list-params";
import { SkillsView } from "@/components/skills/list/skills-view";

export const generateMetadata = titled(msg("Skills"));

export default async function SkillsPage({ searchParams }: PageProps<"/skills">) {
  const t = await getT();
  const me = await requireMe();
  if (!me.organization.features.includes("skills")) return <PageNeedsPlan feature="skills" title={t("Skills")} />;
  await preload(trpc.list_skills.queryOptions(skillListInput(await createLoader(skillListParams)(searchParams))));
  return (
    <WithQueries>
      <SkillsView />
    </WithQueries>
  );
}
