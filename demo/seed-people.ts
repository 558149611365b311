import { dayMs } from "@/server/platform/limits";
import { apiOf, signIn, type Api } from "./clients";
import type { Address } from "./instance";

export const emails = { owner: "owner@example.com", admin: "admin@example.com", member: "member@example.com" };

const inDays = (days: number) => new Date(Date.now() + days * dayMs).toISOString();

export async function claimInstance({ url, setupToken }: Address, password: string): Promise<Api> {
  await apiOf(url).claim_instance.mutate({
    token: setupToken,
    name: "Sample Owner",
    email: emails.owner,
    password,
    organization_name: "Sample Company",
  });
  return signIn(url, emails.owner, password);
}

export async function seedPeople(owner: Api, url: string, password: string) {
  async function addPerson(role: "admin" | "member", name: string) {
    const { user_id, link } = await owner.invite_user.mutate({ email: emails[role], name, role });
    const token = new URL(link).searchParams.get("token") ?? "";
    await apiOf(url).accept_invitation.mutate({ token, name, password });
    const api = await signIn(url, emails[role], password);
    const { api_key } = await api.create_key.mutate({ name: "Laptop", expires_at: inDays(90) });
    return { user_id, api_key, api };
  }
  const addAgent = (name: string, services: string[], expires_at?: string) =>
    owner.create_agent.mutate({ name, services, expires_at, require_confirmation: false });
  async function addGroup(name: string, members: { user_id: string }[]) {
    const { group_id } = await owner.create_group.mutate({ name });
    await owner.update_group.mutate({ group_id, add_user_ids: members.map(({ user_id }) => user_id) });
    return group_id;
  }

  const [admin, member] = await Promise.all([addPerson("admin", "Sample Admin"), addPerson("member", "Sample Member")]);
  const members = {
    admin,
    member,
    support: await addAgent("Sample Support Agent", ["mail"]),
    finance: await addAgent("Sample Billing Agent", ["billing", "mail", "warehouse"]),
    release: await addAgent("Sample Release Agent", ["deploys"], inDays(3)),
    research: await addAgent("Sample Research Agent", ["warehouse"]),
  };
  const groups = {
    support: await addGroup("Support", [member, members.support]),
    finance: await addGroup("Finance", [admin, members.finance]),
    engineering: await addGroup("Engineering", [admin, members.release]),
  };
  await owner.invite_user.mutate({ email: "invitee@example.com", name: "Sample Invitee", group_ids: [groups.support] });
  const retired = await addAgent("Sample Import Agent", ["helpdesk"]);
  await owner.pause_agent.mutate({ user_id: retired.user_id, reason: "It kept importing the same tickets." });
  return { members, groups };
}

export type People = Awaited<ReturnType<typeof seedPeople>>;
