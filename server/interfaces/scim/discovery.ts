import { maxResults } from "@/server/core/scim/listing";
import { coreSchema } from "@/server/core/scim/protocol";

// What the server tells a provider about itself: the attributes that it acts on.

const attribute = (name: string, traits: object = {}) => ({
  ...{ name, type: "string", multiValued: false, required: false, caseExact: false },
  ...{ mutability: "readWrite", returned: "default", uniqueness: "none" },
  ...traits,
});
const complex = (name: string, subAttributes: object[], multiValued = true) =>
  attribute(name, { type: "complex", multiValued, subAttributes });
const identifying = { required: true, uniqueness: "server" };

const attributesByType = {
  User: [
    attribute("userName", identifying),
    attribute("displayName"),
    complex("name", [attribute("formatted"), attribute("givenName"), attribute("familyName")], false),
    complex("emails", [attribute("value"), attribute("type"), attribute("primary", { type: "boolean" })]),
    attribute("active", { type: "boolean" }),
  ],
  Group: [
    attribute("displayName", identifying),
    complex("members", [
      attribute("value", { mutability: "immutable" }),
      attribute("type", { mutability: "immutable" }),
    ]),
  ],
};

const described = (resourceType: string, location: string) => ({
  schemas: [coreSchema(resourceType)],
  meta: { resourceType, location },
});

export const serviceProviderConfig = (baseUrl: string) => ({
  ...described("ServiceProviderConfig", `${baseUrl}/ServiceProviderConfig`),
  patch: { supported: true },
  filter: { supported: true, maxResults },
  bulk: { supported: false, maxOperations: 0, maxPayloadSize: 0 },
  changePassword: { supported: false },
  sort: { supported: false },
  etag: { supported: false },
  authenticationSchemes: [
    { type: "oauthbearertoken", name: "Bearer token", description: "The organization's SCIM token.", primary: true },
  ],
});

export const resourceTypes = (baseUrl: string) =>
  Object.keys(attributesByType).map((name) => ({
    ...described("ResourceType", `${baseUrl}/ResourceTypes/${name}`),
    ...{ id: name, name, endpoint: `/${name}s`, schema: coreSchema(name) },
  }));

export const schemas = (baseUrl: string) =>
  Object.entries(attributesByType).map(([name, attributes]) => ({
    ...described("Schema", `${baseUrl}/Schemas/${coreSchema(name)}`),
    ...{ id: coreSchema(name), name, attributes },
  }));
