import { useTRPCClient } from "@/components/api/trpc";
import type { Inputs, Member } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { summaryOf } from "@/components/services/service-labels";
import { serviceChoicesInput } from "@/components/services/service-params";
import { useViewer } from "@/components/shell/viewer";

export interface PickerOption {
  id: string;
  name: string;
  detail?: string;
  /** Why it can't be picked. */
  disabledReason?: string;
}

/** Asks the server for the first few matches, so a picker works with any number of things. */
export interface OptionSource {
  noun: Message;
  /** Tells this source's results from those of another with the same noun. */
  filter?: object;
  find: (query: string) => Promise<{ options: PickerOption[]; total: number }>;
}

const limit = 20;

type MemberQuery = Pick<Exclude<Inputs["list_users"], void>, "kind" | "status">;

export function useMemberSource(
  filter: MemberQuery = {},
  rejects?: (member: Member) => string | undefined,
): OptionSource {
  const t = useT();
  const client = useTRPCClient();
  return {
    noun: msg("members"),
    filter,
    async find(query) {
      const { users, total } = await client.list_users.query({ ...filter, query, limit });
      const options = users.map((member) => ({
        id: member.user_id,
        name: member.name,
        detail: member.email ?? t("Agent"),
        disabledReason: rejects?.(member),
      }));
      return { options, total };
    },
  };
}

export function useGroupSource(): OptionSource {
  const t = useT();
  const client = useTRPCClient();
  return {
    noun: msg("groups"),
    async find(query) {
      const { groups, total } = await client.list_groups.query({ query, limit });
      const options = groups.map(({ group_id: id, name, member_count }) => ({
        id,
        name,
        detail: t("{count, plural, one {# member} other {# members}}", { count: member_count }),
      }));
      return { options, total };
    },
  };
}

export function useToolSource(): OptionSource {
  const client = useTRPCClient();
  const { me, may } = useViewer();
  const toOptions = (tools: { name: string }[]) => tools.map(({ name }) => ({ id: name, name }));
  return {
    noun: msg("tools"),
    async find(query) {
      // Search leaves out the tools that the viewer may not run.
      if (may("tool-permissions:Read")) {
        const { access, total } = await client.list_user_access.query({
          target_user_id: me.user_id,
          all_tools: true,
          query,
          limit,
        });
        return { options: toOptions(access), total };
      }
      const { tools, total } = await client.browse_tools.query({ query, limit });
      return { options: toOptions(tools), total };
    },
  };
}

/** The tools that the viewer can run, ranked as for an agent. */
export function useRunnableToolSource(takenNames: string[] = []): OptionSource {
  const t = useT();
  const client = useTRPCClient();
  return {
    noun: msg("tools you can run"),
    filter: { takenNames },
    async find(query) {
      const { tools, total } = await client.browse_tools.query({ query, limit });
      const options = tools.map(({ name, description }) => ({
        ...{ id: name, name, detail: summaryOf({ description }) },
        disabledReason: takenNames.includes(name) ? t("Already listed") : undefined,
      }));
      return { options, total };
    },
  };
}

/** For a list that has no search on the server: reads all of its pages. */
function wholeListSource(noun: Message, readPage: (offset: number) => ReturnType<OptionSource["find"]>): OptionSource {
  return {
    noun,
    async find(query) {
      const all: PickerOption[] = [];
      let page;
      do {
        page = await readPage(all.length);
        all.push(...page.options);
      } while (page.options.length > 0 && all.length < page.total);
      const matches = all.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
      return { options: matches.slice(0, limit), total: matches.length };
    },
  };
}

export function useServiceSource(): OptionSource {
  const client = useTRPCClient();
  const { me } = useViewer();
  return wholeListSource(msg("services"), async (offset) => {
    const { services, total } = await client.list_services.query({ ...serviceChoicesInput(me), offset });
    return { options: services.map(({ name }) => ({ id: name, name })), total };
  });
}

export function useActionPolicySource(): OptionSource {
  const client = useTRPCClient();
  return wholeListSource(msg("policies"), async (offset) => {
    const { policies, total } = await client.list_action_policies.query({ limit: 200, offset });
    return { options: policies.map(({ policy_id: id, name }) => ({ id, name })), total };
  });
}
