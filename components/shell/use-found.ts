import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Bot, GraduationCap, Search, User, UsersRound, Workflow, Wrench, type LucideIcon } from "lucide-react";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { summaryOf } from "@/components/services/service-labels";
import { toolHref } from "@/components/tools/tool-params";
import { useDebounced } from "@/components/ui/use-debounced";
import { useViewer } from "./viewer";

export interface MenuLink {
  href: string;
  label: string;
  detail?: string;
  icon: LucideIcon;
}

export const maxPerGroup = 6;

/** What the server finds for the command menu's text. Only members are listed before any is typed. */
export function useFound(text: string): Record<"members" | "groups" | "skills" | "workflows" | "tools", MenuLink[]> {
  const t = useT();
  const trpc = useTRPC();
  const { me, may } = useViewer();
  const input = { query: useDebounced(text), limit: maxPerGroup };
  const when = (enabled: boolean) => ({ enabled, placeholderData: keepPreviousData });
  const isAsked = input.query !== "";
  const hasSkills = me.organization.features.includes("skills");
  const members = useQuery(trpc.list_users.queryOptions(input, when(may("members:Read")))).data;
  const groups = useQuery(trpc.list_groups.queryOptions(input, when(isAsked && may("members:Read")))).data;
  const skills = useQuery(trpc.list_skills.queryOptions(input, when(isAsked && hasSkills))).data;
  const workflows = useQuery(trpc.list_workflows.queryOptions(input, when(isAsked))).data;
  const tools = useQuery(trpc.browse_tools.queryOptions(input, when(isAsked))).data;

  const linksTo = <Row>(rows: Row[] | undefined, link: (row: Row) => MenuLink) => (text && rows ? rows.map(link) : []);
  const toolLinks = linksTo(tools?.tools, (tool) => ({
    href: toolHref(tool.name),
    label: tool.name,
    detail: summaryOf(tool),
    icon: Wrench,
  }));
  if (text && tools && tools.total > toolLinks.length) {
    const label = t("See all {toolCount, number} in the catalog", { toolCount: tools.total });
    toolLinks.push({ href: `/tools?${new URLSearchParams({ q: text }).toString()}`, label, icon: Search });
  }
  return {
    members: (members?.users ?? []).map(({ user_id, name, kind, email }) => ({
      href: `/members/${user_id}`,
      label: name,
      detail: email ?? undefined,
      icon: kind === "agent" ? Bot : User,
    })),
    groups: linksTo(groups?.groups, ({ group_id, name }) => ({
      href: `/groups/${group_id}`,
      label: name,
      icon: UsersRound,
    })),
    skills: linksTo(skills?.skills, ({ skill_id, name, summary }) => ({
      href: `/skills/${skill_id}`,
      label: name,
      detail: summary,
      icon: GraduationCap,
    })),
    workflows: linksTo(workflows?.workflows, ({ workflow_id, name, description }) => ({
      href: `/workflows/${workflow_id}`,
      label: name,
      detail: description,
      icon: Workflow,
    })),
    tools: toolLinks,
  };
}
