import type { Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { VisibilityBadge } from "@/components/skills/sharing/visibility-badge";
import type { Column } from "@/components/ui/data-table";
import { RelativeTime } from "@/components/ui/time";

export type SkillCard = Outputs["list_skills"]["skills"][number];

export const skillColumns = (t: Translate, showOwner: (userId: string) => void): Column<SkillCard>[] => [
  { header: t("Name"), width: "@3xl:w-56", cell: ({ name }) => <span className="font-medium">{name}</span> },
  { header: t("Summary"), show: "medium", muted: true, cell: ({ summary }) => <span title={summary}>{summary}</span> },
  {
    header: t("Owner"),
    width: "w-36",
    show: "wide",
    muted: true,
    cell: ({ owner, org_name }) =>
      owner ? (
        <button
          type="button"
          title={t("Show only {name}'s skills", { name: owner.name })}
          onClick={() => showOwner(owner.user_id)}
          className="block max-w-full truncate rounded-xs hover:underline"
        >
          {owner.name}
        </button>
      ) : (
        <span title={t("Another organization")}>{org_name}</span>
      ),
  },
  { header: t("Sharing"), width: "w-28", cell: ({ visibility }) => <VisibilityBadge visibility={visibility} /> },
  { header: t("Uses"), width: "w-16", align: "right", cell: (skill) => t.number(skill.use_count) },
  {
    header: t("Updated"),
    width: "w-24",
    show: "wide",
    muted: true,
    cell: (skill) => <RelativeTime at={skill.updated_at} />,
  },
];
