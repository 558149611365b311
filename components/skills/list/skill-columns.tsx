import type { Outputs } from "@/components/api/types";
import { VisibilityBadge } from "@/components/skills/sharing/visibility-badge";
import type { Column } from "@/components/ui/data-table";
import { formatNumber } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/time";

export type SkillCard = Outputs["list_skills"]["skills"][number];

export const skillColumns = (showOwner: (userId: string) => void): Column<SkillCard>[] => [
  { header: "Name", width: "@3xl:w-56", cell: ({ name }) => <span className="font-medium">{name}</span> },
  { header: "Summary", show: "medium", muted: true, cell: ({ summary }) => <span title={summary}>{summary}</span> },
  {
    header: "Owner",
    width: "w-36",
    show: "wide",
    muted: true,
    cell: ({ owner, org_name }) =>
      owner ? (
        <button
          type="button"
          title={`Show only ${owner.name}'s skills`}
          onClick={() => showOwner(owner.user_id)}
          className="block max-w-full truncate rounded-xs hover:underline"
        >
          {owner.name}
        </button>
      ) : (
        <span title="Another organization">{org_name}</span>
      ),
  },
  { header: "Sharing", width: "w-28", cell: ({ visibility }) => <VisibilityBadge visibility={visibility} /> },
  { header: "Uses", width: "w-16", align: "right", cell: (skill) => formatNumber(skill.use_count) },
  {
    header: "Updated",
    width: "w-24",
    show: "wide",
    muted: true,
    cell: (skill) => <RelativeTime at={skill.updated_at} />,
  },
];
