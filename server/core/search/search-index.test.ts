import fc from "fast-check";
import { expect, test } from "vitest";
import { searchIndexOf, termsOf } from "./search-index";

function toolOf(serviceName, sourceName, description, properties = {}) {
  const service = { name: serviceName, displayName: serviceName };
  const name = `${serviceName}_${sourceName.replace(/\W/g, "_").toLowerCase()}`;
  return { name, sourceName, description, service, stored: { inputSchema: JSON.stringify({ properties }) } };
}

const tools = [
  toolOf("billing", "create_invoice", "Create an invoice for a customer."),
  toolOf("billing", "delete_invoice", "Delete a draft invoice."),
  toolOf("billing", "get_invoice", "Read one invoice."),
  toolOf("billing", "list_invoices", "List the invoices of a customer."),
  toolOf("billing", "refund", "Refund a payment.", { reason: { enum: ["duplicate", "fraudulent"] } }),
  toolOf("cloud", "keyvault_secret_get", "Gets a secret."),
  toolOf("cloud", "listCoreV1Pod", "Lists objects of that kind."),
  toolOf("disk", "read_file", "Read the contents of a file."),
  toolOf("disk", "write_file", "Write a file to disk."),
  toolOf("forge", "create_issue", "Open an issue in a repository."),
  toolOf("forge", "merge_pull_request", "Merge a pull request."),
  toolOf("home", "dim_light", "Dim a light."),
  toolOf("mail", "send", "Send an email to a recipient."),
  toolOf("rail", "yupiao", "查询两个车站之间的火车余票"),
  toolOf("rail", "teiki", "定期券の払い戻しを申請します"),
  toolOf("sky", "WeatherTool", "Get the forecast for a city."),
  toolOf("tracker", "create_issue", "Open an issue in a project."),
];

const catalogOf = (list, lineage = {}) => ({ lineage, tools: new Map(list.map((tool) => [tool.name, tool])) });
const index = await searchIndexOf(catalogOf(tools));
const view = index.viewOf(() => true);
const named = (name) => tools.find((tool) => tool.name === name);
const rowsOf = ({ hits }) => hits.map(({ tool, match }) => [tool.name, match]);
const find = (query, options = {}) => view.rank(query, { limit: 50, ...options }).hits.map(({ tool }) => tool.name);
const weighing = (weightOf) => Float32Array.from(tools, weightOf);

test.each([
  ["another verb", "remove an invoice", "billing_delete_invoice"],
  ["a plural", "show me the invoices", "billing_list_invoices"],
  ["a singular", "show me the invoice", "billing_get_invoice"],
  ["a phrase's short form", "merge the PR", "forge_merge_pull_request"],
  ["the service", "create an issue in tracker", "tracker_create_issue"],
  ["a subject", "will it rain?", "sky_weathertool"],
  ["a parameter's choice", "fraudulent", "billing_refund"],
  ["words that a name runs together", "key vault", "cloud_keyvault_secret_get"],
  ["words that the query runs together", "dimlight now", "home_dim_light"],
  ["camel case", "pods", "cloud_listcorev1pod"],
  ["slips", "delte invocie", "billing_delete_invoice"],
  ["an unfinished word", "refu", "billing_refund"],
  ["a path", "save it to /srv/billing/notes.txt", "disk_write_file"],
  ["an address", "tell someone@example.com", "mail_send"],
  ["full-width letters", "ＲＥＦＵＮＤ a payment", "billing_refund"],
  ["Chinese", "两个车站的余票", "rail_yupiao"],
  ["Japanese", "定期券を払い戻したい", "rail_teiki"],
  ["Chinese for English", "发送邮件", "mail_send"],
  ["English for Chinese", "train tickets", "rail_yupiao"],
])("finds a tool by %s", (_, query, name) => {
  expect(find(query)[0]).toBe(name);
});

test("each task of a long query gets its tool near the top", () => {
  const found = find("List the customer's invoices, then send an email about them. Finally merge the pull request.");
  expect(found.slice(0, 3).sort()).toEqual(["billing_list_invoices", "forge_merge_pull_request", "mail_send"]);
});

test("a real word is not taken for a slip, and nonsense finds nothing", () => {
  for (const query of ["blight", "zzqq blorptacular", "???", "the of"]) expect(find(query)).toEqual([]);
});

test.each([
  ["refund a payment", "strong"],
  ["open a new issue", "strong"],
  ["invoices", "strong"],
  ["delete a kubernetes cluster", "weak"],
  ["create a DNS record", "weak"],
  ["create a jira issue", "weak"],
  ["dim sum restaurants near the harbour", "weak"],
  ["book a flight to another city", "weak"],
])("the first match for %j is %s", (query, match) => {
  expect(view.rank(query, { limit: 1 }).hits[0].match).toBe(match);
});

test("one shared word is no lead in a catalog too small to have runners-up", async () => {
  const few = [toolOf("notes", "print", "Print a note on paper"), toolOf("notes", "add_note", "Add a note")];
  const small = (await searchIndexOf(catalogOf(few))).viewOf(() => true);
  const firstFor = (query) => rowsOf(small.rank(query, { limit: 1 }));
  expect(firstFor("buy toilet paper and milk from the corner shop tonight")).toEqual([["notes_print", "weak"]]);
  expect(firstFor("print my shopping note")).toEqual([["notes_print", "strong"]]);
});

test("an offset leaves out the hits before it", () => {
  expect(find("invoices", { limit: 3, offset: 1 })).toEqual(find("invoices").slice(1, 3));
});

test("an exact name is first and strong, whatever the nudges", () => {
  const weights = weighing(({ name }) => (name === "mail_send" ? 0.01 : 9));
  for (const query of ["mail_send", "Mail - Send", "SEND"])
    expect(rowsOf(view.rank(query, { limit: 1, weights }))).toEqual([["mail_send", "strong"]]);
});

test("a nudge breaks a tie, but can't lift a poor match over a good one", () => {
  const nudging = (name) => ({ nudges: new Map([[named(name), 1000]]) });
  for (const name of ["forge_create_issue", "tracker_create_issue"])
    expect(find("open a new issue", nudging(name))[0]).toBe(name);
  expect(find("refund a fraudulent payment", nudging("billing_get_invoice"))[0]).toBe("billing_refund");
});

test("a tool that is held back still beats one that shares only the verb", () => {
  const weights = weighing(({ name }) => (name === "billing_create_invoice" ? 0.5 : 1));
  const creators = find("create an invoice", { weights }).filter((name) => name.includes("create"));
  expect(creators).toEqual(["billing_create_invoice", "forge_create_issue", "tracker_create_issue"]);
});

test("another ranking adds its tools, but no hidden one", () => {
  const fuseWith = ["home_dim_light", "sky_weathertool"].map((name) => ({
    tool: named(name),
    match: "strong",
    score: 1,
  }));
  const ranking = index.viewOf(({ name }) => name !== "home_dim_light").rank("zzqq", { limit: 5, fuseWith });
  expect([rowsOf(ranking), ranking.total]).toEqual([[["sky_weathertool", "strong"]], 1]);
});

test("a later catalog is searched as it is, and an earlier one as it was", async () => {
  const lineage = {};
  const earlier = (await searchIndexOf(catalogOf(tools, lineage))).viewOf(() => true);
  const reworded = toolOf("billing", "refund", "Issue a reversal.");
  const later = (await searchIndexOf(catalogOf([reworded, named("mail_send")], lineage))).viewOf(() => true);
  const totals = (one) => ["reversal", "fraudulent", "recipient"].map((word) => one.rank(word, { limit: 1 }).total);
  expect([totals(earlier), totals(later)]).toEqual([
    [0, 1, 1],
    [1, 0, 1],
  ]);
});

test("like queries have the same terms", () => {
  expect(termsOf("Please refund the Payments, refunding")).toEqual(termsOf("refund payment"));
});

const words = [...new Set(tools.flatMap(({ name, description }) => `${name} ${description}`.split(" ")))];
const queries = fc
  .array(fc.constantFrom(...words, "invocie", "secr", "then", "rain", "keyvualt"), { minLength: 1, maxLength: 12 })
  .map((list) => list.join(" "));

test("hidden tools shape nothing: a view answers as a catalog without them does", async () => {
  const property = fc.asyncProperty(fc.subarray(tools), queries, async (shown, query) => {
    const alone = (await searchIndexOf(catalogOf(shown))).viewOf(() => true);
    const among = index.viewOf((tool) => shown.includes(tool));
    expect(among.rank(query, { limit: 50 })).toEqual(alone.rank(query, { limit: 50 }));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("pages follow on from one another up to the total, and a filter changes no match", async () => {
  const many = [0, 1, 2, 3, 4, 5].flatMap((copy) =>
    tools.map((tool) => toolOf(`${tool.service.name}${copy}`, tool.sourceName, tool.description)),
  );
  const large = (await searchIndexOf(catalogOf(many))).viewOf(() => true);
  const someWeights = fc.array(fc.constantFrom(0, 0.5, 1), { minLength: many.length, maxLength: many.length });
  const property = fc.property(queries, someWeights, fc.nat(many.length), (query, list, limit) => {
    const weights = Float32Array.from(list);
    const whole = large.rank(query, { limit: many.length, weights });
    expect(new Set(whole.hits.map(({ tool }) => tool)).size).toBe(whole.total);
    expect(whole.hits.filter(({ tool }) => list[many.indexOf(tool)] === 0)).toEqual([]);
    expect(large.rank(query, { limit, weights })).toEqual({ hits: whole.hits.slice(0, limit), total: whole.total });
    expect(rowsOf(large.rank(query, { limit: many.length }))).toEqual(expect.arrayContaining(rowsOf(whole)));
  });
  fc.assert(property, { seed: 1 });
});

test("any text can be indexed and searched", async () => {
  const text = fc.string({ unit: "binary", maxLength: 60 });
  const property = fc.asyncProperty(text, text, async (name, query) => {
    const tool = toolOf("odd", name, query, { [name]: { description: query, enum: [query, 1], items: null } });
    const odd = (await searchIndexOf(catalogOf([tool]))).viewOf(() => true);
    expect(odd.rank(tool.name, { limit: 1 }).total).toBe(1);
    const { hits, total } = odd.rank(query, { limit: 1 });
    expect(hits).toHaveLength(total);
  });
  await fc.assert(property, { seed: 1 });
});

test("after any changes to a catalog, its index answers as a new one does", async () => {
  const reworded = tools.map(({ service, sourceName }) => toolOf(service.name, sourceName, "Send a draft file."));
  const copies = tools.map((tool) => ({ ...tool, stored: { ...tool.stored } }));
  const versions = fc.tuple(...tools.map((tool, at) => fc.constantFrom(tool, tool, copies[at], reworded[at])));
  const catalogs = versions.chain((all) => fc.oneof(fc.constant(all), fc.subarray(all), fc.shuffledSubarray(all)));
  const property = fc.asyncProperty(fc.array(catalogs, { maxLength: 4 }), queries, async (lists, query) => {
    const lineage = {};
    const rank = async (catalog) => (await searchIndexOf(catalog)).viewOf(() => true).rank(query, { limit: 50 });
    for (const list of lists) expect(await rank(catalogOf(list, lineage))).toEqual(await rank(catalogOf(list)));
  });
  await fc.assert(property, { seed: 1 });
});
