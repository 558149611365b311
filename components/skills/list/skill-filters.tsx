"use client";

import { useQueryStates } from "nuqs";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { visibilityLabels } from "@/components/skills/sharing/visibility-badge";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { skillListParams } from "./list-params";
import type { SkillCard } from "./skill-columns";

const sources = (t: Translate) =>
  [
    { value: "all", label: t("All skills") },
    { value: "mine", label: t("Mine") },
    { value: "others", label: t("Shared with me") },
    { value: "elsewhere", label: t("Other organizations'") },
  ] as const;

const visibilities = (t: Translate) =>
  (["private", "shared", "internal", "public"] as const).map((value) => ({
    value,
    label: t(visibilityLabels[value]),
  }));

const sorts = (t: Translate) =>
  [
    { value: "updated", label: t("Last updated|order") },
    { value: "most_used", label: t("Most used") },
    { value: "name", label: t("By name") },
  ] as const;

/** `skills` are those on the page, which know the chosen owner's name. */
export function SkillFilters({ skills }: { skills: SkillCard[] }) {
  const t = useT();
  const [{ q, source, visibility, owner, sort }, setParams] = useQueryStates(skillListParams);
  const ownerName = skills.find((skill) => skill.owner?.user_id === owner)?.owner?.name ?? t("One owner");
  return (
    <Toolbar>
      <SearchInput
        label={t("Search skills")}
        value={q}
        onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
      />
      <FilterSelect
        label={t("Source|whose")}
        value={source}
        options={sources(t)}
        onChange={(value) => void setParams({ source: value, page: null })}
      />
      <FilterSelect
        label={t("Sharing")}
        value={visibility ?? ""}
        options={[{ value: "" as const, label: t("Any sharing") }, ...visibilities(t)]}
        onChange={(value) => void setParams({ visibility: value || null, page: null })}
      />
      {owner && (
        <FilterSelect
          label={t("Owner")}
          value={owner}
          options={[
            { value: "", label: t("Any owner") },
            { value: owner, label: ownerName },
          ]}
          onChange={(value) => void setParams({ owner: value || null, page: null })}
        />
      )}
      <FilterSelect
        label={t("Order")}
        value={sort ?? ""}
        options={[{ value: "" as const, label: q.trim() ? t("Best match") : t("Newest|order") }, ...sorts(t)]}
        onChange={(value) => void setParams({ sort: value || null, page: null })}
      />
    </Toolbar>
  );
}
