import type { Api } from "./clients";
import { sampleServices, updatedWikiTools } from "./sample-services";
import { openApiOf, type Upstreams } from "./upstreams";

export async function seedServices(owner: Api, upstreams: Upstreams): Promise<void> {
  for (const [name, service] of Object.entries(upstreams.services)) {
    await owner.add_service.mutate({
      name,
      display_name: service.title,
      kind: service.kind,
      url: upstreams.urlOf(name),
      spec: service.kind === "openapi" ? openApiOf(service) : undefined,
      auth: { type: "bearer", token: `sample-token-for-${name}` },
      allow_private_network: true,
      default_access: name === "wiki" ? "everyone" : "admins",
    });
  }
  await owner.set_parameter_defaults.mutate({ service: "wiki", scope: "organization", defaults: { limit: 10 } });
  const credential = { type: "bearer", token: "sample-personal-token" } as const;
  await owner.save_connection.mutate({ service: "mail", name: "Own mailbox", credential });
  await owner.check_connection.query({});
}

/** Comes after the sample calls, which a changed tool would refuse. */
export async function seedToolChange(owner: Api, upstreams: Upstreams): Promise<void> {
  upstreams.services.wiki = { ...sampleServices.wiki, tools: updatedWikiTools };
  await owner.refresh_service.mutate({ service: "wiki" });
}
