"use client";

import { useQueryStates } from "nuqs";
import { visibilityLabels } from "@/components/skills/sharing/visibility-badge";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { skillListParams } from "./list-params";
import type { SkillCard } from "./skill-columns";

const sources = [
  { value: "all", label: "All skills" },
  { value: "mine", label: "Mine" },
  { value: "others", label: "Shared with me" },
  { value: "elsewhere", label: "Other organizations'" },
] as const;

const visibilities = (["private", "shared", "internal", "public"] as const).map((value) => ({
  value,
  label: visibilityLabels[value],
}));

const sorts = [
  { value: "updated", label: "Last updated" },
  { value: "most_used", label: "Most used" },
  { value: "name", label: "By name" },
] as const;

/** `skills` are those on the page, which know the chosen owner's name. */
export function SkillFilters({ skills }: { skills: SkillCard[] }) {
  const [{ q, source, visibility, owner, sort }, setParams] = useQueryStates(skillListParams);
  const ownerName = skills.find((skill) => skill.owner?.user_id === owner)?.owner?.name ?? "One owner";
  return (
    <Toolbar>
      <SearchInput
        label="Search skills"
        value={q}
        onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
      />
      <FilterSelect
        label="Source"
        value={source}
        options={sources}
        onChange={(value) => void setParams({ source: value, page: null })}
      />
      <FilterSelect
        label="Sharing"
        value={visibility ?? ""}
        options={[{ value: "" as const, label: "Any sharing" }, ...visibilities]}
        onChange={(value) => void setParams({ visibility: value || null, page: null })}
      />
      {owner && (
        <FilterSelect
          label="Owner"
          value={owner}
          options={[
            { value: "", label: "Any owner" },
            { value: owner, label: ownerName },
          ]}
          onChange={(value) => void setParams({ owner: value || null, page: null })}
        />
      )}
      <FilterSelect
        label="Order"
        value={sort ?? ""}
        options={[{ value: "" as const, label: q.trim() ? "Best match" : "Newest" }, ...sorts]}
        onChange={(value) => void setParams({ sort: value || null, page: null })}
      />
    </Toolbar>
  );
}
