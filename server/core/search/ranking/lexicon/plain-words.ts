// Model-written, like the rest of this folder.

/** They say nothing of a task, so they are neither indexed nor searched. */
export const filler = `
a about above across actually additionally after afterwards again against almost along already also alternatively
although always am among an and another any anybody anyone anything anyway anywhere appreciate appreciated are aren
around as at be because been before being below beside besides between both but by can cannot could couldn curious d did
didn do does doesn doing don during e each eg either else especially etc even ever every everything finally for from
further furthermore g glad grateful had has have haven having he hello her here hers hey hi him his how however i ie if
in into is isn it its itself just kindly lastly let lets ll m may maybe me might mine moreover much must my myself
need needed needing needs neither no nor not of oh ok okay on once only onto or other others otherwise our ours ourselves
particularly per perhaps please possibly preferably quite rather re really regarding s shall she should since so some
somebody someone something somewhere specifically still such sure t than thank thanks that the their theirs them
themselves then there therefore these they this those though through throughout thus to too toward towards until upon us
ve very via want wanted wanting wants was wasn we were what whatever when whenever where whereas wherever whether which
while who whom whose why will wish with within without won wonder wondering would wouldn yes yet you your yours yourself
的 了 吗 呢 吧 啊 和 与 或 及 在 是 我 你 他 她 它 请 把 被 给 个 一个 一下 一些 这 那 这个 那个 我的 我们 帮 帮我 我想 想 要 需要 可以 什么
怎么 如何 并 并且 然后 以及 用于 中 从 到 对 为 将 の を に は が で と も へ や か な ね て た し する します して した ください
たい です ます から まで こと この その 私 お願い を 을 를 이 가 은 는
`;

/** Words of any request or description. A catalog seldom has them, so its counts would take them for telling. */
export const vague = `
ability able accurate achieve advanced ago all allow amazing api appropriate area ask aspect assist assistance available
aware away back based basic begin believe best better big bit bring call called capability capable care certain chance
choose clear come common complete comprehensive concerning consider considering contain correct cover crucial current currently day
decide deep depth desire desired detail detailed determine different directly discover down due easily easy effective
efficient enable end enough ensure entire essential exact exactly example excellent exist existing experience explore extensive
extremely fact far favorite feature feel few first focus follow following four friend full fully function gather general give given go
going good great guidance happen hard hear help helpful high highly hope idea ideal important include including info information
insight instead interest interested interesting involve keep kind know known large last later lately latest least less level like likely
little long look looking lot love made main major make manner many matter mean mention method mind more most multiple
name named nature necessary new next nice now number obtain off offer often one option out over overall own part particular
people perfect perform person personal piece place plugin point popular possible potential powerful precise prefer present pretty proper
provide provided purpose put quick quickly range ready real reason recent recently recommend recommendation related relevant reliable request require
required requirement respective result return right same say second see seek seem several short similar simple simply single small soon
special specific specified start stuff successful suggest suggestion suitable support take tell thing think third thorough three
time tip today together tool top total truly try trying two type typical under understand understanding unique up use used useful
using usually valuable value variety various way well whole wide work working world year
`;

/** What a verb asks for. A tool does what the first of these in its name says. */
export const verbs = {
  read: "get read fetch retrieve show view display describe inspect check see obtain load lookup tell give what which who",
  list: "list enumerate browse",
  search: "search find query seek locate discover",
  create:
    "create add new make insert generate build register provision compose draft append schedule book upload write save post upsert",
  update:
    "update edit modify change patch set rename replace alter adjust amend configure put upsert move assign write close",
  delete: "delete remove destroy erase drop purge discard trash clear wipe cancel revoke unassign",
  send: "send post publish notify reply forward submit",
};

/** Products that hold an organization's work. A query that names one isn't met by a tool for another. */
export const products = `
airtable asana aws azure bigquery bitbucket circleci clickhouse clickup cloudflare confluence databricks datadog docker
docusign dropbox dynamodb elasticsearch figma firebase freshdesk gcp github gitlab gmail grafana heroku hubspot intercom
jenkins jira kafka kubernetes mailchimp mixpanel mongodb mysql netlify netsuite okta onedrive pagerduty paypal pipedrive
postgres postgresql quickbooks redis redshift salesforce sendgrid sentry servicenow sharepoint shopify slack snowflake
splunk sqlite stripe supabase telegram terraform todoist trello twilio vercel webex whatsapp wordpress xero zendesk zoho
`;
