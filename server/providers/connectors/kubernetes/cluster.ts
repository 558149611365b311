// The client's own entry point loads 13 MB of code, and with it kubeconfig files and exec plugins.
import { CustomObjectsApiRequestFactory } from "@kubernetes/client-node/dist/gen/apis/CustomObjectsApi.js";
import { createConfiguration } from "@kubernetes/client-node/dist/gen/configuration.js";
import type { RequestContext } from "@kubernetes/client-node/dist/gen/http/http.js";
import { ServerConfiguration } from "@kubernetes/client-node/dist/gen/servers.js";
import type { Deadline } from "@/server/platform/outbound/exchange";
import type { DataPolicy, Site } from "../connector";
import { JsonApi } from "../support/json-api";
import { msLeft } from "../support/rows";

/** A type of resource. The core group's name is empty. */
export interface Resource {
  group: string;
  version: string;
  plural: string;
}

export interface Selection {
  namespace?: string;
  label_selector?: string;
  field_selector?: string;
}

export interface Named {
  namespace?: string;
  name: string;
}

export const pageSize = 500;
const mergePatch = { "content-type": "application/merge-patch+json" };

/**
 * The official client writes the requests, and the guarded client sends them. Replies are read as they came, since
 * the client's models drop the fields that they don't know.
 */
export class Cluster {
  readonly api: JsonApi;
  readonly policy: DataPolicy;
  readonly configuration;
  readonly requests;

  constructor(site: Site) {
    this.api = new JsonApi("the Kubernetes API server", site);
    this.policy = site.policy;
    this.configuration = createConfiguration({ baseServer: new ServerConfiguration(this.api.base, {}) });
    this.requests = new CustomObjectsApiRequestFactory(this.configuration);
  }

  async send(deadline: Deadline, writing: Promise<RequestContext>, headers: Record<string, string> = {}) {
    const request = await writing;
    const path = request
      .getUrl()
      .slice(this.api.base.length)
      .replace(/^\/apis\/\//, "/api/");
    const body = request.getBody() as string | undefined;
    const type = body === undefined ? undefined : { "content-type": "application/json" };
    return this.api.send(deadline, path, { method: request.getHttpMethod(), headers: { ...type, ...headers }, body });
  }

  async json<Body>(...request: Parameters<Cluster["send"]>): Promise<Body> {
    return this.api.read(await this.send(...request)) as Body;
  }

  get<Body>(deadline: Deadline, { group, version, plural }: Resource, { namespace, name }: Named): Promise<Body> {
    const request = namespace
      ? this.requests.getNamespacedCustomObject(group, version, namespace, plural, name)
      : this.requests.getClusterCustomObject(group, version, plural, name);
    return this.json(deadline, request);
  }

  patch<Body>(
    deadline: Deadline,
    resource: Resource,
    { namespace, name }: Required<Named>,
    change: object,
    part?: "Scale",
  ) {
    const { group, version, plural } = resource;
    const method = `patchNamespacedCustomObject${part ?? ""}` as const;
    const request = this.requests[method](group, version, namespace, plural, name, change, undefined, "toolgate");
    return this.json<Body>(deadline, request, mergePatch);
  }

  /** The server is asked for each page only when the one before has been used. */
  async *pages<Page>(deadline: Deadline, resource: Resource, selection: Selection, limit: number, accept?: string) {
    const { group, version, plural } = resource;
    const { namespace, field_selector, label_selector } = selection;
    let next: string | undefined;
    do {
      const seconds = Math.ceil(msLeft(deadline) / 1000);
      const options = [
        undefined,
        undefined,
        next,
        field_selector,
        label_selector,
        limit,
        undefined,
        undefined,
        seconds,
      ] as const;
      const request = namespace
        ? this.requests.listNamespacedCustomObject(group, version, namespace, plural, ...options)
        : this.requests.listClusterCustomObject(group, version, plural, ...options);
      type Paged = Page & { metadata?: { continue?: string } };
      const page = await this.json<Paged>(deadline, request, accept ? { accept } : {});
      next = page.metadata?.continue || undefined;
      yield { page: page as Page, hasMore: next !== undefined };
    } while (next);
  }
}
