import LinkHeader from "http-link-header";
import { z } from "zod";
import type { Json, JsonObject } from "@/server/platform/json";
import type { Diagnosis } from "../../http-failure";
import { toText } from "../../openapi/call/argument-text";
import type { ToolOutput } from "../../provider";
import { askedWait, hasNoCallsLeft, resetWait } from "../../retry-wait";
import type { Api, Reply, RequestParts } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, pick, textAt, type Shape, type ShapedCall } from "../shape";
import { showBytes } from "../support/file-formats";
import { identifier, instant, matching, paging, text, updateInput } from "../support/inputs";
import { cursorAfter, pageNumberOf, type Page } from "../support/pages";

const slug = matching(/^[\w.-]+$/, "must be one name, with no slash");
const inRepo = { owner: slug.describe("The user or organization."), repo: slug };
const inIssue = { ...inRepo, issue_number: z.int().min(1) };
const inPull = { ...inRepo, pull_number: z.int().min(1) };
const names = z.array(identifier).max(100);
const markdown = z.string().describe("Markdown.");
const ref = identifier.describe("A branch, tag or commit SHA.");
const stateFilter = z.enum(["open", "closed", "all"]).default("open");
const direction = z.enum(["asc", "desc"]).default("desc");
const writing = ["public_repo", "repo"];

type Query = NonNullable<RequestParts["query"]>;

/** A cursor counts the rows before its page, with GitHub's own cursor where it gave one: long lists need that. */
function readCursor({ limit, cursor }: Page) {
  const [offset, after] = cursor?.split(/:(.+)/) ?? [];
  return { page: { limit, cursor: offset }, after };
}

function paged(args: Page, query: Query = {}): RequestParts {
  const { page, after } = readCursor(args);
  return { query: { ...query, per_page: page.limit, page: page.cursor && pageNumberOf(page) + 1, after } };
}

function nextCursor(_body: Json, { args, headers }: ShapedCall<Page>): Json {
  const [next] = LinkHeader.parse(String(headers.link ?? "")).rel("next");
  const parts = next && [cursorAfter(readCursor(args).page, true), URL.parse(next.uri)?.searchParams.get("after")];
  return parts ? parts.filter(Boolean).join(":") : null;
}

const pageOf = (name: string, each: Shape, path = "") => ({ [name]: [path, each] as const, next_cursor: nextCursor });
const hitsOf = (name: string, each: Shape) => ({
  total: "total_count",
  incomplete: "incomplete_results",
  ...pageOf(name, each, "items"),
});

const repository = {
  ...keep("full_name", "description", "private", "archived", "language", "default_branch", "pushed_at"),
  stars: "stargazers_count",
  url: "html_url",
};
const thread = {
  ...keep("number", "title", "state", "created_at", "updated_at"),
  author: "user.login",
  labels: "labels[].name",
  assignees: "assignees[].login",
  url: "html_url",
};
const issueRow = {
  ...thread,
  comments: "comments",
  is_pull_request: (issue: Json) => (at(issue, "pull_request") ? true : undefined),
};
const issue = { ...issueRow, ...keep("body", "state_reason", "closed_at"), milestone: "milestone.title" };
const pullRow = { ...thread, ...keep("draft", "merged_at"), head: "head.ref", base: "base.ref" };
const pull = {
  ...pullRow,
  ...keep("body", "mergeable", "mergeable_state", "commits", "additions", "deletions", "changed_files"),
  head_sha: "head.sha",
  requested_reviewers: "requested_reviewers[].login",
  requested_teams: "requested_teams[].slug",
};
const comment = { ...keep("id", "body", "created_at"), author: "user.login", url: "html_url" };
const review = { ...keep("id", "state", "body", "submitted_at"), author: "user.login", url: "html_url" };
const changedFile = {
  path: "filename",
  previous_path: "previous_filename",
  ...keep("status", "additions", "deletions", "patch"),
};
const commit = {
  sha: "sha",
  message: "commit.message",
  author: "commit.author.name",
  date: "commit.author.date",
  url: "html_url",
};

const maxFolderEntries = 1000;

async function readContents(api: Api, { path, ref }: { path?: string; ref?: string }): Promise<ToolOutput> {
  const body = await api.json(`GET /repos/{owner}/{repo}/contents${path ? "/{+path}" : ""}`, {
    query: { ref },
    headers: { accept: "application/vnd.github.object+json" },
  });
  const about = pick(body, keep("type", "path", "sha", "target", "submodule_git_url")) as JsonObject;
  if (about.type === "dir") {
    const entries = listAt(body, "entries").map((entry) => pick(entry, keep("type", "path", "size")));
    return { result: { ...about, entries, incomplete: entries.length >= maxFolderEntries } };
  }
  if (about.type !== "file") return { result: about };

  // A file of over a megabyte comes without its content.
  const blob =
    at(body, "encoding") === "none"
      ? await api.json("GET /repos/{owner}/{repo}/git/blobs/{sha}", { path: { sha: textAt(body, "sha") } })
      : body;
  return showBytes(about, Buffer.from(textAt(blob, "content") ?? "", "base64"));
}

const listIn = (header: string | string[] | undefined): string[] => String(header ?? "").match(/[^\s,;]+/g) ?? [];

function diagnose({ status, headers, body }: Reply): Diagnosis | undefined {
  if (status < 400 || status === 401 || status >= 500) return undefined;
  const reasons = listAt(body, "errors").map((error) =>
    typeof error === "string"
      ? error
      : (textAt(error, "message") ?? `${textAt(error, "field")} is ${textAt(error, "code")}`),
  );
  const says = [textAt(body, "message"), ...reasons].filter(Boolean).join("; ");
  if (status === 404) return { kind: "caller", says: "Not Found, which it also says of what the token may not see" };
  if (status !== 403 && status !== 429) return { kind: "caller", says };

  // A limit that names no wait is a secondary one, for which GitHub asks for a minute.
  const wait = askedWait(headers) ?? (hasNoCallsLeft(headers) ? resetWait(headers) : undefined);
  if (wait !== undefined || status === 429 || /rate limit/i.test(says))
    return { kind: "rate_limit", says, retryAfterSeconds: wait ?? 60 };

  if (says.startsWith("Resource not accessible"))
    return { kind: "scope", says, missingScopes: listIn(headers["x-accepted-github-permissions"]) };
  const [accepted, held] = [listIn(headers["x-accepted-oauth-scopes"]), listIn(headers["x-oauth-scopes"])];
  const lacksScope = accepted.length > 0 && !accepted.some((scope) => held.includes(scope));
  return lacksScope ? { kind: "scope", says, missingScopes: accepted } : { kind: "caller", says };
}

export default defineProvider({
  name: "github",
  displayName: "GitHub",
  summary: "Issues, pull requests, code and checks on GitHub.",
  logo: "simple-icons:github",
  baseUrl: "https://api.github.com",
  headers: { accept: "application/vnd.github+json", "x-github-api-version": "2026-03-10" },
  auth: {
    key: {
      label: "Personal access token",
      help: "Create a fine-grained token for the repositories that you need, with Contents, Issues and Pull requests. Read-only access is enough for the tools that read.",
      url: "https://github.com/settings/personal-access-tokens/new",
    },
    oauth: {
      authorizeUrl: "https://github.com/login/oauth/authorize",
      tokenUrl: "https://github.com/login/oauth/access_token",
      scopes: ["repo"],
      pkce: true,
      clientAuth: "form",
      revoke: {
        method: "DELETE",
        url: "https://api.github.com/applications/{client_id}/token",
        auth: "client",
        body: { format: "json", field: "access_token" },
      },
      setup: {
        url: "https://github.com/settings/applications/new",
        steps: [
          "Register a new OAuth app, under your organization's developer settings if it should own the app.",
          "Give the redirect address as its authorization callback URL.",
          "Generate a client secret, and copy it here with the client ID.",
          "If your organization restricts OAuth apps, approve this one. Until then its private repositories read as not found.",
        ],
      },
    },
  },
  probe: { action: "get_current_user", connectedAs: "login" },
  diagnose,
  tools: [
    tool({
      action: "get_current_user",
      description: "Tell which GitHub account is connected.",
      effect: "read",
      input: z.strictObject({}),
      request: "GET /user",
      result: { ...keep("login", "name", "email"), url: "html_url" },
    }),
    tool({
      action: "list_repositories",
      description: "List the repos that the account owns or works on, last pushed first.",
      effect: "read",
      input: z.strictObject({ visibility: z.enum(["all", "public", "private"]).default("all"), ...paging }),
      request: "GET /user/repos",
      send: (args) => paged(args, { visibility: args.visibility, sort: "pushed" }),
      result: pageOf("repositories", repository),
    }),
    tool({
      action: "get_repository",
      description: "Read a repository's description, default branch and topics, and what the account may do in it.",
      effect: "read",
      input: z.strictObject(inRepo),
      request: "GET /repos/{owner}/{repo}",
      result: { ...repository, ...keep("topics", "permissions", "open_issues_count"), license: "license.spdx_id" },
    }),
    tool({
      action: "search_repositories",
      description: "Search all of GitHub's repositories.",
      effect: "read",
      input: z.strictObject({
        query: text.describe("GitHub's search syntax, such as: parser language:rust org:acme"),
        sort: z.enum(["stars", "forks", "updated"]).optional().describe("Else by best match."),
        ...paging,
      }),
      request: "GET /search/repositories",
      send: (args) => paged(args, { q: args.query, sort: args.sort }),
      result: hitsOf("repositories", repository),
    }),
    tool({
      action: "search_issues",
      description: "Search issues or pull requests across repositories, by words, author, assignee, label or reviewer.",
      effect: "read",
      input: z.strictObject({
        query: text.describe(
          "GitHub's search syntax, with is:issue or is:pr. Such as: is:pr is:open review-requested:@me",
        ),
        sort: z.enum(["created", "updated", "comments", "reactions"]).optional().describe("Else by best match."),
        ...paging,
      }),
      request: "GET /search/issues",
      send: (args) => paged(args, { q: args.query, sort: args.sort }),
      result: hitsOf("issues", {
        repository: (hit) => textAt(hit, "repository_url")?.split("/").slice(-2).join("/"),
        ...issueRow,
      }),
    }),
    tool({
      action: "search_code",
      description: "Search the code on repositories' default branches. Answers the matching fragments.",
      effect: "read",
      input: z.strictObject({
        query: text.describe("GitHub's search syntax, such as: parseDate repo:acme/shop"),
        ...paging,
      }),
      request: "GET /search/code",
      send: (args) => ({
        ...paged(args, { q: args.query }),
        headers: { accept: "application/vnd.github.text-match+json" },
      }),
      result: hitsOf("files", {
        repository: "repository.full_name",
        path: "path",
        fragments: "text_matches[].fragment",
        url: "html_url",
      }),
    }),
    tool({
      action: "list_issues",
      description: "List a repository's issues. GitHub counts pull requests among them: those have is_pull_request.",
      effect: "read",
      input: z.strictObject({
        ...inRepo,
        state: stateFilter,
        labels: z
          .array(matching(/^[^,]*$/, "must be one label, with no comma"))
          .min(1)
          .optional()
          .describe("It must have all of these."),
        assignee: identifier.optional().describe("A login, none, or * for anyone."),
        creator: identifier.optional().describe("A login."),
        updated_after: instant.optional().describe("An ISO 8601 date or time."),
        sort: z.enum(["created", "updated", "comments"]).default("created"),
        direction,
        ...paging,
      }),
      request: "GET /repos/{owner}/{repo}/issues",
      send: ({ state, labels, assignee, creator, updated_after, sort, direction, ...page }) =>
        paged(page, { state, labels: labels?.join(","), assignee, creator, since: updated_after, sort, direction }),
      result: pageOf("issues", issueRow),
    }),
    tool({
      action: "get_issue",
      description: "Read one issue: title, body, state, labels and assignees.",
      effect: "read",
      input: z.strictObject(inIssue),
      request: "GET /repos/{owner}/{repo}/issues/{issue_number}",
      result: issue,
    }),
    tool({
      action: "create_issue",
      description:
        "Open an issue, such as a bug report. GitHub ignores labels and assignees from an account that can't push: the result shows what was set.",
      effect: "write",
      scopes: writing,
      input: z.strictObject({
        ...inRepo,
        title: text,
        body: markdown.optional(),
        labels: names.optional(),
        assignees: names.optional().describe("Logins."),
      }),
      request: "POST /repos/{owner}/{repo}/issues",
      result: issueRow,
    }),
    tool({
      action: "update_issue",
      description: "Edit, assign, close or reopen an issue. What is left out stays as it is.",
      effect: "write",
      scopes: writing,
      input: updateInput(inIssue, {
        title: text,
        body: markdown,
        state: z.enum(["open", "closed"]),
        state_reason: z.enum(["completed", "not_planned", "reopened"]),
        labels: names.describe("Replaces all of them. To keep the others, use github_add_labels."),
        assignees: names.describe("Logins. Replaces all of them."),
      }).refine(({ state, state_reason }) => state ?? !state_reason, {
        path: ["state_reason"],
        error: "needs `state` too",
      }),
      request: "PATCH /repos/{owner}/{repo}/issues/{issue_number}",
      result: issueRow,
    }),
    tool({
      action: "add_labels",
      description: "Add labels to an issue or pull request, keeping those that it has.",
      effect: "write",
      scopes: writing,
      input: z.strictObject({ ...inIssue, labels: names.min(1) }),
      request: "POST /repos/{owner}/{repo}/issues/{issue_number}/labels",
      result: { labels: "[].name" },
    }),
    tool({
      action: "list_issue_comments",
      description: "Read the conversation on an issue or pull request, oldest first.",
      effect: "read",
      input: z.strictObject({ ...inIssue, ...paging }),
      request: "GET /repos/{owner}/{repo}/issues/{issue_number}/comments",
      send: (args) => paged(args),
      result: pageOf("comments", comment),
    }),
    tool({
      action: "create_issue_comment",
      description: "Comment on an issue or pull request.",
      effect: "write",
      scopes: writing,
      input: z.strictObject({ ...inIssue, body: markdown.min(1) }),
      request: "POST /repos/{owner}/{repo}/issues/{issue_number}/comments",
      result: { id: "id", url: "html_url" },
    }),
    tool({
      action: "list_pull_requests",
      description:
        "List a repo's open or closed pull requests (PRs). To filter by author or reviewer, use github_search_issues.",
      effect: "read",
      input: z.strictObject({
        ...inRepo,
        state: stateFilter,
        head: identifier.optional().describe("The branch with the changes. In a fork: user:branch."),
        base: identifier.optional().describe("The branch that they go into."),
        sort: z.enum(["created", "updated"]).default("created"),
        direction,
        ...paging,
      }),
      request: "GET /repos/{owner}/{repo}/pulls",
      // GitHub ignores a head that names no owner.
      send: ({ owner, state, head, base, sort, direction, ...page }) =>
        paged(page, { state, head: !head || head.includes(":") ? head : `${owner}:${head}`, base, sort, direction }),
      result: pageOf("pull_requests", pullRow),
    }),
    tool({
      action: "get_pull_request",
      description: "Read one pull request (PR): body, branches, size, reviewers and whether it can be merged.",
      effect: "read",
      input: z.strictObject(inPull),
      request: "GET /repos/{owner}/{repo}/pulls/{pull_number}",
      result: pull,
    }),
    tool({
      action: "list_pull_request_files",
      description:
        "Read the diff of a pull request (PR) to review it, file by file, up to GitHub's 3,000 files. A binary or very large file has no patch.",
      effect: "read",
      input: z.strictObject({ ...inPull, ...paging }),
      request: "GET /repos/{owner}/{repo}/pulls/{pull_number}/files",
      send: (args) => paged(args),
      result: pageOf("files", changedFile),
    }),
    tool({
      action: "list_reviews",
      description: "List a pull request's reviews: who approved it or asked for changes.",
      effect: "read",
      input: z.strictObject({ ...inPull, ...paging }),
      request: "GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews",
      send: (args) => paged(args),
      result: pageOf("reviews", review),
    }),
    tool({
      action: "list_review_comments",
      description:
        "Read the comments on lines of a pull request's diff. For its conversation, use github_list_issue_comments.",
      effect: "read",
      input: z.strictObject({ ...inPull, ...paging }),
      request: "GET /repos/{owner}/{repo}/pulls/{pull_number}/comments",
      send: (args) => paged(args),
      result: pageOf("comments", { ...comment, ...keep("path", "line", "in_reply_to_id") }),
    }),
    tool({
      action: "create_pull_request",
      description: "Open a pull request (PR) from a branch that has been pushed.",
      effect: "write",
      scopes: writing,
      input: z.strictObject({
        ...inRepo,
        title: text,
        head: identifier.describe("The branch with the changes. In a fork: user:branch."),
        base: identifier.describe("The branch that they go into."),
        body: markdown.optional(),
        draft: z.boolean().default(false),
      }),
      request: "POST /repos/{owner}/{repo}/pulls",
      result: pullRow,
    }),
    tool({
      action: "update_pull_request",
      description: "Edit, close or reopen a pull request. What is left out stays as it is.",
      effect: "write",
      scopes: writing,
      input: updateInput(inPull, { title: text, body: markdown, state: z.enum(["open", "closed"]), base: identifier }),
      request: "PATCH /repos/{owner}/{repo}/pulls/{pull_number}",
      result: pullRow,
    }),
    tool({
      action: "request_reviewers",
      description: "Ask people or teams to review a pull request.",
      effect: "write",
      scopes: writing,
      input: updateInput(inPull, {
        reviewers: names.min(1).describe("Logins."),
        team_reviewers: names.min(1).describe("Team slugs."),
      }),
      request: "POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers",
      result: { requested_reviewers: pull.requested_reviewers, requested_teams: pull.requested_teams },
    }),
    tool({
      action: "create_review",
      description:
        "Review a pull request (PR): approve it, ask for changes or comment, with comments on lines if you like.",
      effect: "write",
      scopes: writing,
      input: z
        .strictObject({
          ...inPull,
          event: z.enum(["APPROVE", "REQUEST_CHANGES", "COMMENT"]),
          body: text.optional().describe("Markdown. Required unless you approve."),
          comments: z
            .array(
              z.strictObject({
                path: text,
                line: z.int().min(1).describe("Its number in the file. It must be part of the diff."),
                side: z.enum(["RIGHT", "LEFT"]).default("RIGHT").describe("LEFT for a deleted line."),
                body: text,
              }),
            )
            .optional(),
          commit_id: identifier.optional().describe("The head_sha that you read. Else the latest."),
        })
        .refine(({ event, body }) => event === "APPROVE" || body, {
          path: ["body"],
          error: "is required unless you approve",
        }),
      request: "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews",
      result: { ...keep("id", "state"), url: "html_url" },
    }),
    tool({
      action: "merge_pull_request",
      description: "Merge a pull request (PR) into its base branch.",
      effect: "write",
      scopes: writing,
      input: z.strictObject({
        ...inPull,
        merge_method: z.enum(["merge", "squash", "rebase"]),
        sha: identifier
          .optional()
          .describe("The head_sha that you read. The merge is refused if the branch has moved since."),
        commit_title: text.optional(),
        commit_message: text.optional(),
      }),
      request: "PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge",
      result: keep("merged", "sha"),
    }),
    tool({
      action: "get_file",
      description: "Read a file of a repo, or list a folder. A file that is no text comes as an attachment.",
      effect: "read",
      input: z.strictObject({
        ...inRepo,
        path: text.optional().describe("Such as src/main.ts. Else the top folder."),
        ref: ref.optional(),
      }),
      run: readContents,
    }),
    tool({
      action: "write_file",
      description: "Create a text file or replace all of it, as one commit on a branch.",
      effect: "write",
      scopes: writing,
      input: z.strictObject({
        ...inRepo,
        // Required, so that a rule which guards the default branch can't be dodged by leaving it out.
        branch: identifier.refine((name) => !/^(refs\/|heads\/|HEAD$)/.test(name), "must be a branch's plain name"),
        path: text,
        content: z.string().describe("The whole file."),
        message: text.describe("The commit message."),
        sha: identifier.optional().describe("To replace a file: its sha, from github_get_file."),
      }),
      request: "PUT /repos/{owner}/{repo}/contents/{+path}",
      send: ({ branch, content, message, sha }) => ({
        json: { branch, message, sha, content: Buffer.from(toText(content, "content")).toString("base64") },
      }),
      result: { path: "content.path", sha: "content.sha", commit_sha: "commit.sha", url: "commit.html_url" },
    }),
    tool({
      action: "list_branches",
      description: "List a repository's branches.",
      effect: "read",
      input: z.strictObject({ ...inRepo, ...paging }),
      request: "GET /repos/{owner}/{repo}/branches",
      send: (args) => paged(args),
      result: pageOf("branches", { ...keep("name", "protected"), sha: "commit.sha" }),
    }),
    tool({
      action: "create_branch",
      description: "Start a new branch.",
      effect: "write",
      scopes: writing,
      input: z.strictObject({
        ...inRepo,
        branch: identifier,
        from: ref.default("HEAD").describe("A branch, tag or commit SHA. HEAD is the default branch."),
      }),
      async run(api, { branch }) {
        const start = await api.json("GET /repos/{owner}/{repo}/commits/{from}", { query: { per_page: 1 } });
        const json = { ref: `refs/heads/${branch}`, sha: at(start, "sha") };
        const body = await api.json("POST /repos/{owner}/{repo}/git/refs", { json });
        return { result: { branch, sha: at(body, "object.sha") ?? null } };
      },
    }),
    tool({
      action: "list_commits",
      description: "List a branch's commits, newest first.",
      effect: "read",
      input: z.strictObject({
        ...inRepo,
        ref: ref.optional(),
        path: text.optional().describe("Only those that touch this file or folder."),
        author: identifier.optional().describe("A login or an email address."),
        since: instant.optional().describe("An ISO 8601 date or time."),
        until: instant.optional(),
        ...paging,
      }),
      request: "GET /repos/{owner}/{repo}/commits",
      send: ({ ref, path, author, since, until, ...page }) => paged(page, { sha: ref, path, author, since, until }),
      result: pageOf("commits", commit),
    }),
    tool({
      action: "get_commit",
      description: "Read one commit and its diff. The pages are of its files.",
      effect: "read",
      input: z.strictObject({ ...inRepo, ref, ...paging }),
      request: "GET /repos/{owner}/{repo}/commits/{ref}",
      send: (args) => paged(args),
      result: { ...commit, parents: "parents[].sha", ...pageOf("files", changedFile, "files") },
    }),
    tool({
      action: "list_check_runs",
      description:
        "See whether CI passes on a branch or commit: the checks of GitHub Actions and other apps. For a pull request, give its head_sha.",
      effect: "read",
      input: z.strictObject({ ...inRepo, ref, ...paging }),
      request: "GET /repos/{owner}/{repo}/commits/{ref}/check-runs",
      send: (args) => paged(args),
      result: {
        total: "total_count",
        ...pageOf(
          "check_runs",
          { ...keep("name", "status", "conclusion", "completed_at"), title: "output.title", url: "html_url" },
          "check_runs",
        ),
      },
    }),
  ],
});
