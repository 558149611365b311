import { generateDocument } from "../openapi/documents";

export const size = { services: 13, toolsEach: 1000, people: 9000, agents: 1000, groups: 100 };

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const emailOf = (index: number) => `person${index}@example.com`;

/** Pasted documents, which are the worst case: an export holds all of their tools. */
export function servicesOf(url: string) {
  const spec = generateDocument(size.toolsEach);
  return times(size.services, (index) => ({
    name: `api${index}`,
    kind: "openapi",
    url,
    allow_private_network: true,
    spec,
  }));
}

/** Everyone is in two groups. At full size, with 6,000 access rules, 1,100 parameter policies and 100 consent rules. */
export function subjectsOf(tools: string[], { services, people, agents, groups } = size) {
  const toolAt = (index: number) => tools[(index * 7) % tools.length] as string;
  const policyOn = (index: number) => [{ tool: toolAt(index), field: "id", type: "max_length", value: 100 + index }];
  const members = [...times(people, emailOf), ...times(agents, (index) => `Agent ${index}`)];
  return {
    groups: times(groups, (index) => ({
      name: `Team ${index}`,
      members: members.filter((_, at) => at % groups === index || (at + 1) % groups === index),
      allow_services: [`api${index % services}`],
      deny_tools: times(19, (at) => toolAt(index * 19 + at)),
      parameter_policies: policyOn(index),
      consent_rules: [{ name: "Writes", service: `api${index % services}`, demand: "approval" }],
    })),
    people: times(people, (index) => ({ email: emailOf(index), deny_tools: index % 3 ? [] : [toolAt(index)] })),
    agents: times(agents, (index) => ({
      name: `Agent ${index}`,
      allow_tools: [toolAt(index)],
      parameter_policies: policyOn(index),
    })),
  };
}
