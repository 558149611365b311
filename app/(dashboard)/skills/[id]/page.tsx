import { createLoader } from "nuqs/server";
import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { getT, titled } from "@/app/_server/language";
import { orNotFound } from "@/app/_server/or-not-found";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { PageNeedsPlan } from "@/components/plans/page-needs-plan";
import { foldersAbove } from "@/components/skills/paths";
import {
  folderInput,
  revisionInput,
  revisionListInput,
  searchInput,
  skillInput,
  skillParams,
} from "@/components/skills/skill-params";
import { SkillView } from "@/components/skills/skill-view";

export const generateMetadata = titled(msg("Skill"));

export default async function SkillPage({ params, searchParams }: PageProps<"/skills/[id]">) {
  const t = await getT();
  const me = await requireMe();
  if (!me.organization.features.includes("skills")) return <PageNeedsPlan feature="skills" title={t("Skills")} />;
  const { id } = await params;
  const shown = await createLoader(skillParams)(searchParams);
  const skill = await orNotFound(load(trpc.get_skill.queryOptions(skillInput(id))));
  const { tab, file } = shown;
  const folders = tab === "files" ? ["", ...foldersAbove(file)] : [];
  await Promise.all([
    ...folders.map((folder) => preload(trpc.list_skill_folder.queryOptions(folderInput(id, folder)))),
    tab === "search" && shown.q && preload(trpc.grep_skill.queryOptions(searchInput(id, shown))),
    tab === "hints" && preload(trpc.check_skill.queryOptions({ skill_id: id })),
    tab === "history" && preload(trpc.list_skill_revisions.queryOptions(revisionListInput(id, shown.page))),
    tab === "history"
      ? preload(trpc.get_skill_revision.queryOptions(revisionInput(id, shown.revision ?? skill.version)))
      : preload(trpc.read_skill_file.queryOptions({ skill_id: id, path: file })),
  ]);
  return (
    <WithQueries>
      <SkillView key={id} id={id} />
    </WithQueries>
  );
}
