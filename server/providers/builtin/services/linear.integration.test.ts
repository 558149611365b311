import { expect, test } from "vitest";
import { startStandIn } from "@/test/support/stand-in";
import { failures, testFailures, testRefusals, testTools, theirClock, type Step } from "@/test/support/tool-cases";

const { call, probe, server, created } = await startStandIn("linear");

const asks = (field, variables, data): Step[] => [
  ["POST /graphql", { data }, { query: expect.stringContaining(field), variables }],
];
const nodes = (node, hasNextPage = false) => ({ nodes: [node], pageInfo: { hasNextPage, endCursor: "end" } });
const lists = (root, filter, node, orderBy = "createdAt") =>
  asks(`page: ${root}(`, { first: 20, filter, orderBy }, { page: nodes(node) });
const changes = (field, variables, record?) =>
  asks(`change: ${field}(`, variables, { change: { success: true, record } });
const withId = (id) => ({ id: { eq: id } });
const last = { next_cursor: null };

const odd = 'a" } mutation { issueDelete';
const viewer = {
  id: "u1",
  name: "Member",
  email: "member@example.com",
  organization: { name: "Acme", urlKey: "acme" },
};
const team = { id: "t1", key: "ENG", name: "Engineering" };
const issue = {
  id: "i1",
  identifier: "ENG-1",
  priority: 2,
  dueDate: null,
  state: { name: "Todo" },
  assignee: { name: "Member" },
};
const issueRow = { id: "i1", identifier: "ENG-1", priority: "high", due_date: null, state: "Todo", assignee: "Member" };
const project = { id: "p1", name: "Launch", progress: 0.5, status: { name: "Started" }, targetDate: "2027-03-01" };
const projectRow = { id: "p1", name: "Launch", progress: 0.5, status: "Started", target_date: "2027-03-01" };
const link = { id: "x1", url: "https://linear.app/x" };

testTools(call, [
  [
    "get_current_user",
    {},
    asks("viewer {", undefined, { viewer }),
    { id: "u1", name: "Member", email: viewer.email, workspace: "Acme", account: "member@example.com in acme" },
  ],
  ["list_teams", {}, lists("teams", {}, team), { teams: [team], ...last }],
  [
    "list_teams",
    { limit: 1, cursor: "c" },
    asks("teams(", { first: 1, after: "c", filter: {}, orderBy: "createdAt" }, { page: nodes(team, true) }),
    { teams: [team], next_cursor: "end" },
  ],
  [
    "list_users",
    { query: "mem" },
    lists(
      "users",
      { or: [{ name: { containsIgnoreCase: "mem" } }, { email: { containsIgnoreCase: "mem" } }] },
      { id: "u1" },
    ),
    { users: [{ id: "u1" }], ...last },
  ],
  [
    "list_states",
    { team_id: "t1" },
    lists("workflowStates", { team: withId("t1") }, { id: "s1", type: "started", team }),
    { states: [{ id: "s1", type: "started", team: "ENG" }], ...last },
  ],
  [
    "list_labels",
    { query: "bug" },
    lists("issueLabels", { name: { containsIgnoreCase: "bug" } }, { id: "l1", isGroup: false, team: null }),
    { labels: [{ id: "l1", is_group: false }], ...last },
  ],
  [
    "list_cycles",
    { team_id: "t1", which: "current" },
    lists("cycles", { team: withId("t1"), isActive: { eq: true } }, { number: 4, endsAt: "2027" }),
    { cycles: [{ number: 4, ends_at: "2027" }], ...last },
  ],
  [
    "list_issues",
    {
      team_id: "t1",
      assignee_id: "me",
      state_types: ["started"],
      state_id: "s1",
      project_id: "p1",
      cycle_id: "c1",
      label: "Bug",
      priority: "none",
      updated_after: "2027-01-01",
    },
    lists(
      "issues",
      {
        team: withId("t1"),
        assignee: { isMe: { eq: true } },
        state: { ...withId("s1"), type: { in: ["started"] } },
        project: withId("p1"),
        cycle: withId("c1"),
        labels: { some: { name: { eqIgnoreCase: "Bug" } } },
        priority: { eq: 0 },
        updatedAt: { gt: "2027-01-01T00:00:00Z" },
      },
      issue,
      "updatedAt",
    ),
    { issues: [issueRow], ...last },
  ],
  [
    "list_issues",
    { assignee_id: "none" },
    lists("issues", { assignee: { null: true } }, issue, "updatedAt"),
    { issues: [issueRow], ...last },
  ],
  [
    "search_issues",
    { query: odd, team_id: "t1" },
    asks("searchIssues(term: $term", { term: odd, filter: { team: withId("t1") }, first: 20 }, { page: nodes(issue) }),
    { issues: [issueRow], ...last },
  ],
  [
    "get_issue",
    { issue_id: "ENG-1" },
    asks(
      "record: issue(",
      { id: "ENG-1" },
      {
        record: {
          ...issue,
          description: "Why",
          children: nodes({ identifier: "ENG-2" }, true),
          inverseRelations: nodes({ type: "blocks", issue: { identifier: "ENG-3" } }),
        },
      },
    ),
    {
      ...issueRow,
      description: "Why",
      sub_issues: [{ identifier: "ENG-2" }],
      relations_from: [{ type: "blocks", issue: "ENG-3" }],
      incomplete: ["sub_issues"],
    },
  ],
  [
    "create_issue",
    {
      team_id: "t1",
      title: odd,
      description: "Why",
      priority: "urgent",
      assignee_id: "u1",
      state_id: "s1",
      label_ids: ["l1"],
      project_id: "p1",
      cycle_id: "c1",
      parent_id: "ENG-9",
      due_date: "2027-02-01",
      estimate: 3,
    },
    changes(
      "issueCreate",
      {
        input: {
          teamId: "t1",
          title: odd,
          description: "Why",
          priority: 1,
          assigneeId: "u1",
          stateId: "s1",
          labelIds: ["l1"],
          projectId: "p1",
          cycleId: "c1",
          parentId: "ENG-9",
          dueDate: "2027-02-01",
          estimate: 3,
        },
      },
      issue,
    ),
    issueRow,
  ],
  [
    "update_issue",
    { issue_id: "ENG-1", assignee_id: null, team_id: "t2", added_label_ids: ["l1"], removed_label_ids: ["l2"] },
    changes(
      "issueUpdate",
      { id: "ENG-1", input: { assigneeId: null, teamId: "t2", addedLabelIds: ["l1"], removedLabelIds: ["l2"] } },
      issue,
    ),
    issueRow,
  ],
  ["archive_issue", { issue_id: "ENG-1" }, changes("issueArchive", { id: "ENG-1" }), { archived: true }],
  [
    "relate_issues",
    { issue_id: "ENG-1", type: "blocks", related_issue_id: "ENG-2" },
    changes(
      "issueRelationCreate",
      { input: { issueId: "ENG-1", type: "blocks", relatedIssueId: "ENG-2" } },
      { id: "r1", type: "blocks" },
    ),
    { id: "r1", type: "blocks" },
  ],
  [
    "add_link",
    { issue_id: "ENG-1", url: link.url, title: "Spec" },
    changes("attachmentCreate", { input: { issueId: "ENG-1", url: link.url, title: "Spec" } }, link),
    link,
  ],
  [
    "list_comments",
    { issue_id: "ENG-1" },
    asks(
      "comments(",
      { id: "ENG-1", first: 20 },
      { issue: { comments: nodes({ body: "Done", user: null, botActor: { name: "Bot" } }) } },
    ),
    { comments: [{ body: "Done", author: "Bot" }], ...last },
  ],
  [
    "create_comment",
    { issue_id: "ENG-1", body: "Done", parent_id: "m1" },
    changes("commentCreate", { input: { issueId: "ENG-1", body: "Done", parentId: "m1" } }, link),
    link,
  ],
  [
    "list_projects",
    { query: "lau", team_id: "t1" },
    lists(
      "projects",
      { name: { containsIgnoreCase: "lau" }, accessibleTeams: { some: withId("t1") } },
      project,
      "updatedAt",
    ),
    { projects: [projectRow], ...last },
  ],
  [
    "get_project",
    { project_id: "p1" },
    asks(
      "record: project(",
      { id: "p1" },
      { record: { ...project, content: "Plan", lastUpdate: null, projectMilestones: nodes({ name: "Beta" }) } },
    ),
    { ...projectRow, content: "Plan", last_update: null, milestones: [{ name: "Beta" }] },
  ],
  [
    "create_project",
    {
      name: "Launch",
      team_ids: ["t1"],
      description: "Soon",
      content: "Plan",
      lead_id: "u1",
      start_date: "2027-02-01",
      target_date: "2027-03-01",
    },
    changes(
      "projectCreate",
      {
        input: {
          name: "Launch",
          teamIds: ["t1"],
          description: "Soon",
          content: "Plan",
          leadId: "u1",
          startDate: "2027-02-01",
          targetDate: "2027-03-01",
        },
      },
      project,
    ),
    projectRow,
  ],
  [
    "update_project",
    { project_id: "p1", target_date: null },
    changes("projectUpdate", { id: "p1", input: { targetDate: null } }, project),
    projectRow,
  ],
  [
    "post_project_update",
    { project_id: "p1", body: "Late", health: "atRisk" },
    changes("projectUpdateCreate", { input: { projectId: "p1", body: "Late", health: "atRisk" } }, link),
    link,
  ],
  [
    "list_documents",
    { query: "spec", project_id: "p1" },
    lists(
      "documents",
      { title: { containsIgnoreCase: "spec" }, project: withId("p1") },
      { ...link, project },
      "updatedAt",
    ),
    { documents: [{ ...link, project: "Launch" }], ...last },
  ],
  [
    "get_document",
    { document_id: "x1" },
    asks("record: document(", { id: "x1" }, { record: { ...link, content: "# Spec" } }),
    { ...link, content: "# Spec" },
  ],
]);

test("the probe names the person and the workspace", async () => {
  expect(await probe({ body: { data: { viewer } } })).toMatchObject({ connected_as: "member@example.com in acme" });
});

testRefusals(call, [
  ["update_issue", { issue_id: "ENG-1" }, "must change one of"],
  ["create_issue", { team_id: "t1", title: "A", due_date: "tomorrow" }, "`due_date` must be a date"],
  ["add_link", { issue_id: "ENG-1", title: "A", url: "file:///notes" }, "http or https"],
]);

const failing = (status, extensions, headers = {}, message = "It failed") => ({
  status,
  headers: { date: theirClock.date, ...headers },
  body: { data: null, errors: [{ message, extensions }] },
});
const budget = (name, remaining, seconds) => ({
  [`x-ratelimit-${name}-remaining`]: remaining,
  [`x-ratelimit-${name}-reset`]: String((theirClock.epochSeconds + seconds) * 1000),
});
const limited = (headers) => failing(400, { code: "RATELIMITED" }, headers);

testFailures(call, "list_teams", {}, [
  [
    "no requests left, as a 400",
    limited({ ...budget("requests", "0", 90), ...budget("complexity", "9", 5) }),
    failures.rateLimited(90),
  ],
  [
    "too little complexity left",
    limited({ ...budget("requests", "7", 90), ...budget("complexity", "9", 5) }),
    failures.rateLimited(5),
  ],
  [
    "one endpoint's limit",
    limited({ ...budget("requests", "7", 90), ...budget("endpoint-requests", "0", 30) }),
    failures.rateLimited(30),
  ],
  [
    "a bad key, as a 400",
    failing(400, { type: "authentication error", code: "AUTHENTICATION_ERROR" }),
    failures.rejectedCredential,
  ],
  [
    "bad input, in a 200",
    failing(200, { type: "invalid input", userPresentableMessage: "Could not find it." }),
    failures.callers("Could not find it."),
  ],
  ["its own failure, in a 200", failing(200, { type: "internal error" }), failures.upstreams(false)],
  [
    "an error beside partial data",
    { body: { data: { page: nodes(team) }, errors: [{ message: "Some failed" }] } },
    failures.upstreams(false),
  ],
  ["a lock timeout", failing(200, { type: "lock timeout" }), failures.upstreams(true)],
]);

testFailures(call, "archive_issue", { issue_id: "ENG-1" }, [
  [
    "a missing scope",
    failing(400, { type: "forbidden" }, {}, "Invalid scope: `write` required"),
    failures.missingScope("write"),
  ],
  ["the plan's limit", failing(200, { type: "usage limit exceeded", userError: true }), failures.planLimit],
  ["a change that was not made", { body: { data: { change: { success: false } } } }, failures.upstreams(false)],
  [
    "an error after the change was made",
    { body: { data: { change: { success: true } }, errors: [{ message: "No", extensions: { type: "forbidden" } }] } },
    { ...failures.upstreams(false), message: expect.stringContaining("it made the change") },
  ],
]);

test("a pasted key is sent with no Bearer before it", async () => {
  const [{ connection_id }] = (await created("POST /connections/check", { service: "linear" })).connections;
  await created("POST /credentials", { service: "linear", connection_id, credential_value: " lin_api_0123456789\n" });
  await call("list_teams", {}, { body: { data: { page: nodes(team) } } });
  expect(server.requests.at(-1)?.headers.authorization).toBe("lin_api_0123456789");
});
