import { callOverMcp, type Api } from "./clients";
import type { People } from "./seed-people";

export async function seedApps(owner: Api, url: string, { members }: People): Promise<void> {
  async function post<Answer>(path: string, body: object): Promise<Answer> {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    return (await (await fetch(`${url}/api/v1/auth/device/${path}`, request)).json()) as Answer;
  }
  async function connect(person: Api, client_name: string, allowed_services?: string[]) {
    const { user_code, device_code } = await post<{ user_code: string; device_code: string }>("code", { client_name });
    await person.decide_authorization.mutate({ user_code, approve: true, allowed_services });
    const { access_token } = await post<{ access_token: string }>("token", { device_code });
    await callOverMcp(url, access_token, "health_check", {});
  }
  await connect(owner, "Sample Terminal");
  await connect(members.member.api, "Sample Editor", ["helpdesk"]);
}
