import { z } from "zod";
import { isJsonObject, type Json } from "@/server/platform/json";
import { capitalized } from "@/server/platform/text";
import type { Diagnosis } from "../../http-failure";
import { askedWait, resetWait } from "../../retry-wait";
import type { Reply } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, textAt, type Shape } from "../shape";
import { day, identifier, instant, paging, text, updateInput, webAddress } from "../support/inputs";
import type { Page } from "../support/pages";
import { unlessEmpty } from "../support/results";

const request = "POST /graphql";

/** Arguments travel as variables. None is ever written into a document. */
const graphql = (query: string, variables?: object) => ({ json: { query, variables } });

/** What is asked of a record, and what a result keeps of it. */
interface View {
  fields: string;
  shape: Record<string, Shape>;
}

const pageSelection = ({ fields }: View) => `nodes { ${fields} } pageInfo { hasNextPage endCursor }`;
const pageVariables = ({ limit, cursor }: Page) => ({ first: limit, after: cursor });

const pageOf = (name: string, { shape }: View, path = "data.page"): Shape => ({
  [name]: [`${path}.nodes`, shape],
  next_cursor: (body) => (at(body, `${path}.pageInfo.hasNextPage`) ? at(body, `${path}.pageInfo.endCursor`) : null),
});

/** One page of a list at the schema's root. */
function list(root: string, filterType: string, view: View, page: Page, filter: object, orderBy = "createdAt") {
  const query = `query ($first: Int, $after: String, $filter: ${filterType}, $orderBy: PaginationOrderBy) {
    page: ${root}(first: $first, after: $after, filter: $filter, orderBy: $orderBy) { ${pageSelection(view)} }
  }`;
  return graphql(query, { ...pageVariables(page), filter, orderBy });
}

const get = (root: string, { fields }: View, id: string) =>
  graphql(`query ($id: String!) { record: ${root}(id: $id) { ${fields} } }`, { id });

const create = (kind: string, { fields }: View, input: object) =>
  graphql(
    `mutation ($input: ${capitalized(kind)}CreateInput!) {
      change: ${kind}Create(input: $input) { success record: ${kind} { ${fields} } }
    }`,
    { input },
  );

const update = (kind: string, { fields }: View, id: string, input: object) =>
  graphql(
    `mutation ($id: String!, $input: ${capitalized(kind)}UpdateInput!) {
      change: ${kind}Update(id: $id, input: $input) { success record: ${kind} { ${fields} } }
    }`,
    { id, input },
  );

const found = ({ shape }: View) => ["data.record", shape] as const;
const changed = ({ shape }: View) => ["data.change.record", shape] as const;

/** Linear's inputs have our arguments' names, in camel case. */
const camelCased = (args: object) =>
  Object.fromEntries(
    Object.entries(args).map(([name, value]) => [
      name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
      value,
    ]),
  );

// Filters. Each is nothing without a value.
const is = (value: string | number | undefined) => (value === undefined ? undefined : { eq: value });
const withId = (id?: string) => id && { id: { eq: id } };
const containing = (words?: string) => words && { containsIgnoreCase: words };

const priorities = ["none", "urgent", "high", "medium", "low"] as const;
const priority = z.enum(priorities);
const rankOf = (name?: (typeof priorities)[number]) => name && priorities.indexOf(name);

const plain = (...names: string[]): View => ({ fields: names.join(" "), shape: keep(...names) });
const link = plain("id", "url");
const team = plain("id", "key", "name");
const user = plain("id", "name", "email");
const state: View = { fields: "id name type team { key }", shape: { ...keep("id", "name", "type"), team: "team.key" } };
const label: View = {
  fields: "id name isGroup team { key }",
  shape: { ...keep("id", "name"), is_group: "isGroup", team: "team.key" },
};
const cycle: View = {
  fields: "id number name startsAt endsAt progress",
  shape: { ...keep("id", "number", "name", "progress"), starts_at: "startsAt", ends_at: "endsAt" },
};
const comment: View = {
  fields: "id body createdAt user { name } botActor { name } parent { id }",
  shape: {
    ...keep("id", "body"),
    author: (one) => at(one, "user.name") ?? at(one, "botActor.name"),
    created_at: "createdAt",
    parent_id: "parent.id",
  },
};
const issueRow: View = {
  fields: "id identifier title priority dueDate updatedAt url state { name } assignee { name } project { name }",
  shape: {
    ...keep("id", "identifier", "title"),
    state: "state.name",
    priority: (one) => priorities[Number(at(one, "priority"))],
    assignee: "assignee.name",
    project: "project.name",
    due_date: "dueDate",
    updated_at: "updatedAt",
    url: "url",
  },
};

/** Linear gives the first 50 of each list inside a record. */
const inner = (name: string, fields: string) => `${name} { nodes { ${fields} } pageInfo { hasNextPage } }`;
const incompleteOf = (lists: Record<string, string>) => (record: Json) =>
  unlessEmpty(
    Object.entries(lists).flatMap(([name, field]) => (at(record, `${field}.pageInfo.hasNextPage`) ? [name] : [])),
  );

const issue: View = {
  fields: `${issueRow.fields} description estimate branchName createdAt
    creator { name } team { id key } cycle { id number } parent { identifier }
    ${inner("labels", "id name")} ${inner("children", "identifier title state { name }")} ${inner("attachments", "title url")}
    ${inner("relations", "type relatedIssue { identifier }")} ${inner("inverseRelations", "type issue { identifier }")}`,
  shape: {
    ...issueRow.shape,
    ...keep("description", "estimate", "team", "cycle"),
    branch_name: "branchName",
    created_at: "createdAt",
    creator: "creator.name",
    parent: "parent.identifier",
    labels: "labels.nodes",
    sub_issues: ["children.nodes", { ...keep("identifier", "title"), state: "state.name" }],
    links: "attachments.nodes",
    relations_to: ["relations.nodes", { type: "type", issue: "relatedIssue.identifier" }],
    relations_from: ["inverseRelations.nodes", { type: "type", issue: "issue.identifier" }],
    incomplete: incompleteOf({
      labels: "labels",
      sub_issues: "children",
      links: "attachments",
      relations_to: "relations",
      relations_from: "inverseRelations",
    }),
  },
};
const projectRow: View = {
  fields: "id name description progress health startDate targetDate url status { name } lead { name }",
  shape: {
    ...keep("id", "name", "description", "progress", "health", "url"),
    status: "status.name",
    lead: "lead.name",
    start_date: "startDate",
    target_date: "targetDate",
  },
};
const project: View = {
  fields: `${projectRow.fields} content lastUpdate { body createdAt }
    ${inner("teams", "id key")} ${inner("projectMilestones", "id name targetDate")}`,
  shape: {
    ...projectRow.shape,
    content: "content",
    last_update: ["lastUpdate", { body: "body", created_at: "createdAt" }],
    teams: "teams.nodes",
    milestones: ["projectMilestones.nodes", { ...keep("id", "name"), target_date: "targetDate" }],
    incomplete: incompleteOf({ teams: "teams", milestones: "projectMilestones" }),
  },
};
const documentRow: View = {
  fields: "id title updatedAt url project { name }",
  shape: { ...keep("id", "title", "url"), project: "project.name", updated_at: "updatedAt" },
};
const document: View = { fields: `${documentRow.fields} content`, shape: { ...documentRow.shape, content: "content" } };

const issueId = identifier.describe("Such as ENG-123, or its id.");
const teamId = identifier.describe("From linear_list_teams.");
const projectId = identifier.describe("From linear_list_projects.");
const userId = identifier.describe("From linear_list_users.");
const stateId = identifier.describe("From linear_list_states.");
const cycleId = identifier.describe("From linear_list_cycles.");
const labelIds = z.array(identifier).max(100).describe("From linear_list_labels.");
const markdown = z.string().describe("Markdown.");
const projectSummary = z.string().max(255).describe("One line.");

/** Linear has three budgets, each with headers of its own. */
function secondsToReset(headers: Reply["headers"]): number | undefined {
  const spent = ["endpoint-requests", "requests"].find((name) => headers[`x-ratelimit-${name}-remaining`] === "0");
  const resetMs = headers[`x-ratelimit-${spent ?? "complexity"}-reset`] ?? headers["x-ratelimit-requests-reset"];
  return resetWait({ date: headers.date, "x-ratelimit-reset": resetMs });
}

/** The status says little: errors come in a 200, and a rate limit or a bad key as 400. */
function diagnose({ status, headers, body }: Reply): Diagnosis | undefined {
  const [error] = listAt(body, "errors");
  const succeeded = at(body, "data.change.success");
  if (!isJsonObject(error))
    return succeeded === false ? { kind: "upstream", says: "it did not make the change", didNothing: true } : undefined;

  const [type = "", code] = [textAt(error, "extensions.type"), textAt(error, "extensions.code")];
  const message = textAt(error, "message") ?? "";
  const says = textAt(error, "extensions.userPresentableMessage") ?? message;
  // An error in a field of the changed record can wipe out `success` too.
  if (succeeded || (at(error, "path[0]") === "change" && at(error, "path[1]")))
    return { kind: "upstream", says: `it made the change, and then failed: ${says}` };
  if (code === "RATELIMITED" || type === "ratelimited" || status === 429)
    return { kind: "rate_limit", says, retryAfterSeconds: askedWait(headers) ?? secondsToReset(headers) };
  if (code === "AUTHENTICATION_ERROR" || type === "authentication error" || status === 401)
    return { kind: "credential", says };
  if (message.startsWith("Invalid scope"))
    return { kind: "scope", says, missingScopes: /`(.+?)`/.exec(message)?.slice(1) };
  if (type === "usage limit exceeded" || type === "feature not accessible") return { kind: "plan_limit", says };
  if (type === "lock timeout") return { kind: "upstream", says, retryable: true };
  const isCallers =
    at(error, "extensions.userError") === true || ["invalid input", "user error", "forbidden"].includes(type);
  return { kind: isCallers || (status >= 400 && status < 500) ? "caller" : "upstream", says };
}

export default defineProvider({
  name: "linear",
  displayName: "Linear",
  summary: "Issues, projects, cycles and documents in Linear.",
  logo: "logos:linear-icon",
  baseUrl: "https://api.linear.app",
  auth: {
    key: {
      label: "Personal API key",
      help: "Create one under Security & access. Allow it Read, and Write if it should change anything. It can be limited to some teams.",
      url: "https://linear.app/settings/account/security",
      isBare: true,
    },
    oauth: {
      authorizeUrl: "https://linear.app/oauth/authorize",
      tokenUrl: "https://api.linear.app/oauth/token",
      scopes: ["read", "write"],
      scopeSeparator: ",",
      // Else Linear skips its page once the app is approved, and a second workspace can't be chosen.
      authorizeParameters: { prompt: "consent" },
      pkce: true,
      clientAuth: "form",
      revoke: {
        method: "POST",
        url: "https://api.linear.app/oauth/revoke",
        auth: "none",
        body: { format: "form", field: "token" },
      },
      setup: {
        url: "https://linear.app/settings/api/applications/new",
        steps: [
          "Create an OAuth application in your workspace's API settings.",
          "Give the redirect address as a callback URL.",
          "Make it public only if members will connect other workspaces.",
          "Copy its client ID and client secret here.",
        ],
      },
    },
  },
  probe: { action: "get_current_user", connectedAs: "account" },
  diagnose,
  tools: [
    tool({
      action: "get_current_user",
      description: "Tell which Linear user and workspace are connected.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({}),
      request,
      send: () => graphql(`query { viewer { ${user.fields} organization { name urlKey } } }`),
      result: [
        "data.viewer",
        {
          ...user.shape,
          workspace: "organization.name",
          account: (viewer) =>
            [textAt(viewer, "email"), textAt(viewer, "organization.urlKey")].filter(Boolean).join(" in "),
        },
      ],
    }),
    tool({
      action: "list_teams",
      description: "List the workspace's teams. Every issue belongs to one.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject(paging),
      request,
      send: (page) => list("teams", "TeamFilter", team, page, {}),
      result: pageOf("teams", team),
    }),
    tool({
      action: "list_users",
      description: "List the workspace's people, to find an assignee's id.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({
        query: identifier.optional().describe("Part of a name or an email address."),
        ...paging,
      }),
      request,
      send: ({ query, ...page }) =>
        list("users", "UserFilter", user, page, {
          or: query && [{ name: containing(query) }, { email: containing(query) }],
        }),
      result: pageOf("users", user),
    }),
    tool({
      action: "list_states",
      description: "List the statuses that a team's issues can have, such as Todo and Done.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({ team_id: teamId, ...paging }),
      request,
      send: ({ team_id, ...page }) =>
        list("workflowStates", "WorkflowStateFilter", state, page, { team: withId(team_id) }),
      result: pageOf("states", state),
    }),
    tool({
      action: "list_labels",
      description: "List issue labels. One with no team is the whole workspace's. A group can't be put on an issue.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({ query: identifier.optional().describe("Part of a name."), ...paging }),
      request,
      send: ({ query, ...page }) => list("issueLabels", "IssueLabelFilter", label, page, { name: containing(query) }),
      result: pageOf("labels", label),
    }),
    tool({
      action: "list_cycles",
      description: "List a team's cycles (sprints), or find its current one.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({
        team_id: teamId,
        which: z.enum(["current", "next", "previous", "all"]).default("all"),
        ...paging,
      }),
      request,
      send({ team_id, which, ...page }) {
        const flag = { current: "isActive", next: "isNext", previous: "isPrevious", all: undefined }[which];
        return list("cycles", "CycleFilter", cycle, page, {
          team: withId(team_id),
          ...(flag && { [flag]: { eq: true } }),
        });
      },
      result: pageOf("cycles", cycle),
    }),
    tool({
      action: "list_issues",
      description:
        "List issues (tickets) by team, assignee, status and more, last updated first. To search by words, use linear_search_issues.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({
        team_id: teamId.optional(),
        assignee_id: identifier.optional().describe("From linear_list_users, or me, or none."),
        state_types: z
          .array(z.enum(["triage", "backlog", "unstarted", "started", "completed", "canceled", "duplicate"]))
          .min(1)
          .optional()
          .describe("Any of these."),
        state_id: stateId.optional(),
        project_id: projectId.optional(),
        cycle_id: cycleId.optional(),
        label: identifier.optional().describe("A label's name."),
        priority: priority.optional(),
        updated_after: instant.optional().describe("An ISO 8601 date or time."),
        ...paging,
      }),
      request,
      send(args) {
        const { assignee_id: assignee, state_types, state_id, label, updated_after } = args;
        const filter = {
          team: withId(args.team_id),
          assignee:
            assignee === "me" ? { isMe: { eq: true } } : assignee === "none" ? { null: true } : withId(assignee),
          state: (state_types ?? state_id) && { id: is(state_id), type: state_types && { in: state_types } },
          project: withId(args.project_id),
          cycle: withId(args.cycle_id),
          labels: label && { some: { name: { eqIgnoreCase: label } } },
          priority: is(rankOf(args.priority)),
          updatedAt: updated_after && { gt: updated_after },
        };
        return list("issues", "IssueFilter", issueRow, args, filter, "updatedAt");
      },
      result: pageOf("issues", issueRow),
    }),
    tool({
      action: "search_issues",
      description: "Find issues (tickets) by words in their titles, descriptions and comments, best match first.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({ query: text, team_id: teamId.optional(), ...paging }),
      request,
      send: ({ query, team_id, ...page }) =>
        graphql(
          `query ($term: String!, $filter: IssueFilter, $first: Int, $after: String) {
            page: searchIssues(term: $term, filter: $filter, first: $first, after: $after, includeComments: true) { ${pageSelection(issueRow)} }
          }`,
          { term: query, filter: { team: withId(team_id) }, ...pageVariables(page) },
        ),
      result: pageOf("issues", issueRow),
    }),
    tool({
      action: "get_issue",
      description: "Read one issue (ticket): description, status, labels, sub-issues, links and relations.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({ issue_id: issueId }),
      request,
      send: ({ issue_id }) => get("issue", issue, issue_id),
      result: found(issue),
    }),
    tool({
      action: "create_issue",
      description: "Create an issue (a ticket, task or bug) in a team, or a sub-issue.",
      effect: "write",
      scopes: ["issues:create", "write"],
      input: z.strictObject({
        team_id: teamId,
        title: text,
        description: markdown.optional(),
        priority: priority.optional(),
        assignee_id: userId.optional(),
        state_id: stateId.optional(),
        label_ids: labelIds.optional(),
        project_id: projectId.optional(),
        cycle_id: cycleId.optional(),
        parent_id: issueId.optional(),
        due_date: day.optional(),
        estimate: z.int().min(0).optional(),
      }),
      request,
      send: (args) => create("issue", issueRow, { ...camelCased(args), priority: rankOf(args.priority) }),
      result: changed(issueRow),
    }),
    tool({
      action: "update_issue",
      description:
        "Edit, assign, move or close an issue (ticket), or change its status. What is left out stays as it is, and null clears a field.",
      effect: "write",
      scopes: ["write"],
      input: updateInput(
        { issue_id: issueId },
        {
          title: text,
          description: markdown,
          priority,
          state_id: stateId,
          team_id: teamId,
          assignee_id: userId.nullable(),
          added_label_ids: labelIds,
          removed_label_ids: labelIds,
          project_id: projectId.nullable(),
          cycle_id: cycleId.nullable(),
          parent_id: issueId.nullable(),
          due_date: day.nullable(),
          estimate: z.int().min(0).nullable(),
        },
      ),
      request,
      send: ({ issue_id, ...changes }) =>
        update("issue", issueRow, issue_id, { ...camelCased(changes), priority: rankOf(changes.priority) }),
      result: changed(issueRow),
    }),
    tool({
      action: "archive_issue",
      description: "Archive an issue, which Linear can restore. Its status stays as it is.",
      effect: "write",
      scopes: ["write"],
      input: z.strictObject({ issue_id: issueId }),
      request,
      send: ({ issue_id }) =>
        graphql("mutation ($id: String!) { change: issueArchive(id: $id) { success } }", { id: issue_id }),
      result: { archived: "data.change.success" },
    }),
    tool({
      action: "relate_issues",
      description: "Record that one issue blocks another, duplicates it or is related to it.",
      effect: "write",
      scopes: ["write"],
      input: z.strictObject({
        issue_id: issueId,
        type: z.enum(["blocks", "duplicate", "related"]),
        related_issue_id: issueId,
      }),
      request,
      send: (args) => create("issueRelation", plain("id", "type"), camelCased(args)),
      result: changed(plain("id", "type")),
    }),
    tool({
      action: "add_link",
      description: "Attach a link to an issue, such as a pull request or a document.",
      effect: "write",
      scopes: ["issues:create", "write"],
      input: z.strictObject({
        issue_id: issueId,
        url: webAddress,
        title: text,
      }),
      request,
      send: (args) => create("attachment", link, camelCased(args)),
      result: changed(link),
    }),
    tool({
      action: "list_comments",
      description: "Read the comments on an issue.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({ issue_id: issueId, ...paging }),
      request,
      send: ({ issue_id, ...page }) =>
        graphql(
          `query ($id: String!, $first: Int, $after: String) {
            issue(id: $id) { comments(first: $first, after: $after) { ${pageSelection(comment)} } }
          }`,
          { id: issue_id, ...pageVariables(page) },
        ),
      result: pageOf("comments", comment, "data.issue.comments"),
    }),
    tool({
      action: "create_comment",
      description: "Comment on an issue, or reply to a comment.",
      effect: "write",
      scopes: ["comments:create", "write"],
      input: z.strictObject({
        issue_id: issueId,
        body: markdown.min(1),
        parent_id: identifier.optional().describe("The comment that starts the thread to reply in."),
      }),
      request,
      send: (args) => create("comment", link, camelCased(args)),
      result: changed(link),
    }),
    tool({
      action: "list_projects",
      description: "List projects with their status and progress, last updated first.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({
        query: identifier.optional().describe("Part of a name."),
        team_id: teamId.optional(),
        ...paging,
      }),
      request,
      send({ query, team_id, ...page }) {
        const filter = { name: containing(query), accessibleTeams: team_id && { some: withId(team_id) } };
        return list("projects", "ProjectFilter", projectRow, page, filter, "updatedAt");
      },
      result: pageOf("projects", projectRow),
    }),
    tool({
      action: "get_project",
      description: "Read one project: its full description, milestones and latest status update.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({ project_id: projectId }),
      request,
      send: ({ project_id }) => get("project", project, project_id),
      result: found(project),
    }),
    tool({
      action: "create_project",
      description: "Create a project for one or more teams.",
      effect: "write",
      scopes: ["write"],
      input: z.strictObject({
        name: text,
        team_ids: z.array(teamId).min(1),
        description: projectSummary.optional(),
        content: markdown.optional(),
        lead_id: userId.optional(),
        start_date: day.optional(),
        target_date: day.optional(),
      }),
      request,
      send: (args) => create("project", projectRow, camelCased(args)),
      result: changed(projectRow),
    }),
    tool({
      action: "update_project",
      description: "Edit a project. What is left out stays as it is, and null clears a field.",
      effect: "write",
      scopes: ["write"],
      input: updateInput(
        { project_id: projectId },
        {
          name: text,
          description: projectSummary,
          content: markdown,
          lead_id: userId.nullable(),
          start_date: day.nullable(),
          target_date: day.nullable(),
        },
      ),
      request,
      send: ({ project_id, ...changes }) => update("project", projectRow, project_id, camelCased(changes)),
      result: changed(projectRow),
    }),
    tool({
      action: "post_project_update",
      description: "Post a status update on a project, for those who follow it.",
      effect: "write",
      scopes: ["write"],
      input: z.strictObject({
        project_id: projectId,
        body: markdown.min(1),
        health: z.enum(["onTrack", "atRisk", "offTrack"]),
      }),
      request,
      send: (args) => create("projectUpdate", link, camelCased(args)),
      result: changed(link),
    }),
    tool({
      action: "list_documents",
      description: "List documents, such as specs and notes, last updated first.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({
        query: identifier.optional().describe("Part of a title."),
        project_id: projectId.optional(),
        ...paging,
      }),
      request,
      send: ({ query, project_id, ...page }) =>
        list(
          "documents",
          "DocumentFilter",
          documentRow,
          page,
          { title: containing(query), project: withId(project_id) },
          "updatedAt",
        ),
      result: pageOf("documents", documentRow),
    }),
    tool({
      action: "get_document",
      description: "Read a document as Markdown.",
      effect: "read",
      scopes: ["read"],
      input: z.strictObject({ document_id: identifier.describe("From linear_list_documents.") }),
      request,
      send: ({ document_id }) => get("document", document, document_id),
      result: found(document),
    }),
  ],
});
