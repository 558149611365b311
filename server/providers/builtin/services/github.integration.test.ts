import { expect, test } from "vitest";
import { standInToken, startStandIn } from "@/test/support/stand-in";
import { failures, testFailures, testRefusals, testTools, theirClock, WholeAnswer } from "@/test/support/tool-cases";

const { call, probe } = await startStandIn("github", undefined, [
  // Its text says to leave the path out for the top folder, which OpenAPI can't express.
  /^GET \/repos\/acme\/shop\/contents: no such operation/,
  // GitHub puts this cursor in its links to the next page, and its description has no word of it.
  /^GET \/repos\/acme\/shop\/issues: query .*"after"/,
]);

const shop = { owner: "acme", repo: "shop" };
const [seven, nine] = [
  { ...shop, issue_number: 7 },
  { ...shop, pull_number: 9 },
];
const repo = "/repos/acme/shop";
const by = { user: { login: "octocat", id: 1 }, html_url: "https://github.com/x", node_id: "left out" };
const shown = { author: "octocat", url: by.html_url };
const last = { next_cursor: null };
const base64 = (content) => Buffer.from(content).toString("base64");

const repository = { full_name: "acme/shop", default_branch: "main", stargazers_count: 3, forks_url: "left out" };
const repositoryRow = { full_name: "acme/shop", default_branch: "main", stars: 3 };
const issue = {
  ...by,
  number: 7,
  title: "Slow",
  body: "Very",
  state: "open",
  labels: [{ name: "bug" }],
  assignees: [{ login: "hubot" }],
};
const issueRow = { ...shown, number: 7, title: "Slow", state: "open", labels: ["bug"], assignees: ["hubot"] };
const pull = {
  ...by,
  number: 9,
  body: "Why",
  draft: false,
  mergeable: true,
  head: { ref: "fix", sha: "f1" },
  base: { ref: "main" },
};
const pullRow = { ...shown, number: 9, draft: false, head: "fix", base: "main" };
const file = { filename: "a.ts", status: "modified", additions: 1, patch: "@@ +1 @@", blob_url: "left out" };
const fileRow = { path: "a.ts", status: "modified", additions: 1, patch: "@@ +1 @@" };
const commit = { sha: "c1", commit: { message: "Fix", author: { name: "Octocat", date: "2027-01-01T00:00:00Z" } } };
const commitRow = { sha: "c1", message: "Fix", author: "Octocat", date: "2027-01-01T00:00:00Z" };
const hits = (item) => ({ total_count: 1, incomplete_results: false, items: [item] });
const oneHit = { total: 1, incomplete: false, ...last };
const opened = { title: "Slow", body: "Very", labels: ["bug"], assignees: ["hubot"] };
const proposed = { title: "Fix", head: "fix", base: "main", body: "Why" };
const merge = { merge_method: "squash", sha: "f1", commit_title: "Fix", commit_message: "Why" };
const lineComment = { path: "a.ts", line: 3, body: "Here" };
const reviewers = { reviewers: ["hubot"], team_reviewers: ["core"] };

testTools(call, [
  ["get_current_user", {}, [["GET /user", { login: "octocat", plan: {} }]], { login: "octocat" }],
  [
    "list_repositories",
    { visibility: "private" },
    [["GET /user/repos?visibility=private&sort=pushed&per_page=20", [repository]]],
    { repositories: [repositoryRow], ...last },
  ],
  [
    "get_repository",
    shop,
    [[`GET ${repo}`, { ...repository, license: { spdx_id: "MIT" } }]],
    { ...repositoryRow, license: "MIT" },
  ],
  [
    "search_repositories",
    { query: "c++ & more", sort: "stars" },
    [["GET /search/repositories?q=c++ & more&sort=stars&per_page=20", hits(repository)]],
    { repositories: [repositoryRow], ...oneHit },
  ],
  [
    "search_issues",
    { query: "is:pr slow", sort: "updated" },
    [
      [
        "GET /search/issues?q=is:pr slow&sort=updated&per_page=20",
        hits({ ...issue, pull_request: {}, repository_url: `https://api.github.com${repo}` }),
      ],
    ],
    { issues: [{ ...issueRow, repository: "acme/shop", is_pull_request: true }], ...oneHit },
  ],
  [
    "search_code",
    { query: "parse" },
    [
      [
        "GET /search/code?q=parse&per_page=20",
        hits({ path: "a.ts", repository, text_matches: [{ fragment: "parse()" }] }),
      ],
    ],
    { files: [{ repository: "acme/shop", path: "a.ts", fragments: ["parse()"] }], ...oneHit },
  ],
  [
    "list_issues",
    {
      ...shop,
      labels: ["bug", "p 1"],
      assignee: "hubot",
      creator: "octocat",
      updated_after: "2027-01-01T01:00+01:00",
      limit: 5,
      cursor: "5",
    },
    [
      [
        `GET ${repo}/issues?state=open&labels=bug,p 1&assignee=hubot&creator=octocat&since=2027-01-01T00:00:00Z&sort=created&direction=desc&per_page=5&page=2`,
        new WholeAnswer({
          body: [issue],
          headers: {
            link: '<https://api.github.com/x?page=1>; rel="prev", <https://api.github.com/x?labels=a,b&page=3>; rel="next"',
          },
        }),
      ],
    ],
    { issues: [issueRow], next_cursor: "10" },
  ],
  ["get_issue", { ...seven, owner: " acme " }, [[`GET ${repo}/issues/7`, issue]], { ...issueRow, body: "Very" }],
  ["create_issue", { ...shop, ...opened }, [[`POST ${repo}/issues`, issue, opened]], issueRow],
  [
    "update_issue",
    { ...seven, state: "closed", state_reason: "not_planned" },
    [[`PATCH ${repo}/issues/7`, issue, { state: "closed", state_reason: "not_planned" }]],
    issueRow,
  ],
  ["update_issue", { ...seven, ...opened }, [[`PATCH ${repo}/issues/7`, issue, opened]], issueRow],
  [
    "add_labels",
    { ...seven, labels: ["ui"] },
    [[`POST ${repo}/issues/7/labels`, [{ name: "bug" }, { name: "ui" }], { labels: ["ui"] }]],
    { labels: ["bug", "ui"] },
  ],
  [
    "list_issue_comments",
    seven,
    [[`GET ${repo}/issues/7/comments?per_page=20`, [{ ...by, id: 4, body: "Same" }]]],
    { comments: [{ ...shown, id: 4, body: "Same" }], ...last },
  ],
  [
    "create_issue_comment",
    { ...seven, body: "Same" },
    [[`POST ${repo}/issues/7/comments`, { ...by, id: 4 }, { body: "Same" }]],
    { id: 4, url: by.html_url },
  ],
  [
    "list_pull_requests",
    { ...shop, head: "fix", base: "main" },
    [[`GET ${repo}/pulls?state=open&head=acme:fix&base=main&sort=created&direction=desc&per_page=20`, [pull]]],
    { pull_requests: [pullRow], ...last },
  ],
  [
    "get_pull_request",
    nine,
    [[`GET ${repo}/pulls/9`, pull]],
    { ...pullRow, body: "Why", mergeable: true, head_sha: "f1" },
  ],
  ["list_pull_request_files", nine, [[`GET ${repo}/pulls/9/files?per_page=20`, [file]]], { files: [fileRow], ...last }],
  [
    "list_reviews",
    nine,
    [[`GET ${repo}/pulls/9/reviews?per_page=20`, [{ ...by, state: "APPROVED" }]]],
    { reviews: [{ ...shown, state: "APPROVED" }], ...last },
  ],
  [
    "list_review_comments",
    nine,
    [[`GET ${repo}/pulls/9/comments?per_page=20`, [{ ...by, ...lineComment }]]],
    { comments: [{ ...shown, ...lineComment }], ...last },
  ],
  [
    "create_pull_request",
    { ...shop, ...proposed },
    [[`POST ${repo}/pulls`, pull, { ...proposed, draft: false }]],
    pullRow,
  ],
  [
    "update_pull_request",
    { ...nine, state: "closed", base: "next" },
    [[`PATCH ${repo}/pulls/9`, pull, { state: "closed", base: "next" }]],
    pullRow,
  ],
  [
    "request_reviewers",
    { ...nine, ...reviewers },
    [
      [
        `POST ${repo}/pulls/9/requested_reviewers`,
        { requested_reviewers: [{ login: "hubot" }], requested_teams: [{ slug: "core" }] },
        reviewers,
      ],
    ],
    { requested_reviewers: ["hubot"], requested_teams: ["core"] },
  ],
  [
    "create_review",
    { ...nine, event: "COMMENT", body: "See", comments: [lineComment], commit_id: "f1" },
    [
      [
        `POST ${repo}/pulls/9/reviews`,
        { id: 5, state: "COMMENTED" },
        { event: "COMMENT", body: "See", comments: [{ ...lineComment, side: "RIGHT" }], commit_id: "f1" },
      ],
    ],
    { id: 5, state: "COMMENTED" },
  ],
  [
    "merge_pull_request",
    { ...nine, ...merge },
    [[`PUT ${repo}/pulls/9/merge`, { merged: true, sha: "m1" }, merge]],
    { merged: true, sha: "m1" },
  ],
  [
    "get_file",
    { ...shop, path: "src/a b.json", ref: "fix/it" },
    [
      [
        `GET ${repo}/contents/src/a b.json?ref=fix/it`,
        { type: "file", sha: "b1", encoding: "base64", content: `${base64('{"é": 1.0}')}\n` },
      ],
    ],
    { type: "file", sha: "b1", text: '{"é": 1.0}' },
  ],
  [
    "get_file",
    shop,
    [[`GET ${repo}/contents`, { type: "dir", entries: [{ type: "file", path: "a.ts", size: 2, sha: "b1" }] }]],
    { type: "dir", entries: [{ type: "file", path: "a.ts", size: 2 }], incomplete: false },
  ],
  [
    "write_file",
    { ...shop, branch: "fix", path: "src/a.ts", content: "é\n", message: "Fix", sha: "b1" },
    [
      [
        `PUT ${repo}/contents/src/a.ts`,
        { content: { path: "src/a.ts", sha: "b2" }, commit },
        { branch: "fix", message: "Fix", sha: "b1", content: base64("é\n") },
      ],
    ],
    { path: "src/a.ts", sha: "b2", commit_sha: "c1" },
  ],
  [
    "list_branches",
    shop,
    [[`GET ${repo}/branches?per_page=20`, [{ name: "main", protected: true, commit }]]],
    { branches: [{ name: "main", protected: true, sha: "c1" }], ...last },
  ],
  [
    "create_branch",
    { ...shop, branch: "fix/it" },
    [
      [`GET ${repo}/commits/HEAD?per_page=1`, commit],
      [`POST ${repo}/git/refs`, { object: { sha: "c1" } }, { ref: "refs/heads/fix/it", sha: "c1" }],
    ],
    { branch: "fix/it", sha: "c1" },
  ],
  [
    "list_commits",
    { ...shop, ref: "main", path: "src", author: "octocat", since: "2026-12-01", until: "2027-01-01" },
    [
      [
        `GET ${repo}/commits?sha=main&path=src&author=octocat&since=2026-12-01T00:00:00Z&until=2027-01-01T00:00:00Z&per_page=20`,
        [commit],
      ],
    ],
    { commits: [commitRow], ...last },
  ],
  [
    "get_commit",
    { ...shop, ref: "c1" },
    [[`GET ${repo}/commits/c1?per_page=20`, { ...commit, parents: [{ sha: "c0" }], files: [file] }]],
    { ...commitRow, parents: ["c0"], files: [fileRow], ...last },
  ],
  [
    "list_check_runs",
    { ...shop, ref: "f1" },
    [
      [
        `GET ${repo}/commits/f1/check-runs?per_page=20`,
        { total_count: 1, check_runs: [{ name: "ci", conclusion: "failure", output: { title: "2 failed" } }] },
      ],
    ],
    { total: 1, check_runs: [{ name: "ci", conclusion: "failure", title: "2 failed" }], ...last },
  ],
]);

test("names the API version, itself and the token", async () => {
  const { sent } = await call("get_issue", seven, { body: issue });
  expect(sent[0].headers).toMatchObject({
    authorization: `Bearer ${standInToken}`,
    "user-agent": expect.stringMatching(/^toolgate\//),
    "x-github-api-version": "2026-03-10",
  });
});

test("a large file that is no text comes from its blob, as an attachment", async () => {
  const png = base64([0x89, 0x50, 0x4e, 0x47, 0, 0xff]);
  const entry = { body: { type: "file", sha: "b1", encoding: "none", content: "" } };
  const { lines, attachments } = await call("get_file", { ...shop, path: "logo" }, entry, { body: { content: png } });
  expect(lines[1]).toBe(`GET ${repo}/git/blobs/b1`);
  expect(attachments).toEqual([{ type: "image", mimeType: "image/png", data: png }]);
});

test("the next page takes along GitHub's own cursor", async () => {
  const link = '<https://api.github.com/x?after=Y3Vy%3D&page=2>; rel="next"';
  const { result } = await call("list_issues", shop, { body: [], headers: { link } });
  const { lines } = await call("list_issues", { ...shop, cursor: result.next_cursor }, { body: [] });
  expect(lines[0]).toMatch(/&page=2&after=Y3Vy=$/);
});

test("the probe names the account", async () => {
  expect(await probe({ body: { login: "octocat" } })).toMatchObject({ connected_as: "octocat" });
});

testRefusals(call, [
  ["get_issue", { ...seven, repo: "shop/issues/1" }, "`repo` must be one name"],
  ["get_issue", { ...seven, repo: ".." }, "`repo`"],
  ["get_file", { ...shop, path: "../../other/contents/a" }, "`path`"],
  ["update_issue", { ...seven, state_reason: "completed" }, "needs `state` too"],
  ["update_issue", seven, "must change one of title"],
  ["list_issues", { ...shop, cursor: "abc" }, "`cursor`"],
  ["list_issues", { ...shop, cursor: "20", limit: 50 }, "`limit` must be the same"],
  ["list_issues", { ...shop, updated_after: "2027-02-30" }, "must be a date"],
  ["create_review", { ...nine, event: "REQUEST_CHANGES" }, "`body` is required unless you approve"],
  ["write_file", { ...shop, path: "a", content: "", message: "m" }, "`branch`"],
  ["write_file", { ...shop, path: "a", content: "", message: "m", branch: "refs/heads/main" }, "plain name"],
]);

const window = (remaining) => ({
  date: theirClock.date,
  "x-ratelimit-remaining": remaining,
  "x-ratelimit-reset": String(theirClock.epochSeconds + 900),
});
const refused = (message, headers = {}, status = 403) => ({
  status,
  headers: { ...window("40"), ...headers },
  body: { message },
});

testFailures(call, "create_issue", { ...shop, title: "Slow" }, [
  ["a 403 with Retry-After", refused("Slow down", { ...window("0"), "retry-after": "12" }), failures.rateLimited(12)],
  ["a 403 with no calls left", refused("API rate limit exceeded", window("0")), failures.rateLimited(900)],
  [
    "a 403 that names a limit and no wait",
    refused("You have exceeded a secondary rate limit"),
    failures.rateLimited(60),
  ],
  ["a bare 429", refused("Slow down", {}, 429), failures.rateLimited(60)],
  ["a bad token", refused("Bad credentials", {}, 401), failures.rejectedCredential],
  [
    "a missing permission",
    refused("Resource not accessible by personal access token", { "x-accepted-github-permissions": "issues=write" }),
    failures.missingScope("issues=write"),
  ],
  [
    "a missing scope",
    refused("Forbidden", { "x-accepted-oauth-scopes": "repo", "x-oauth-scopes": "gist, user" }),
    failures.missingScope("repo"),
  ],
  [
    "another 403",
    refused("Repository was archived", { "x-accepted-oauth-scopes": "repo", "x-oauth-scopes": "repo" }),
    failures.callers("archived"),
  ],
  ["a 404", refused("Not Found", {}, 404), failures.callers("what the token may not see")],
  [
    "a 422",
    { status: 422, body: { message: "Validation Failed", errors: [{ field: "assignees", code: "invalid" }] } },
    failures.callers("assignees is invalid"),
  ],
]);
