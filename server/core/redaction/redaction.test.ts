import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, stringifyJson } from "@/server/platform/json";
import { readPath, stepsOf } from "@/server/platform/result-path";
import { cleanOutput } from "./clean-output";
import { redactError, redactProgress, redactSecrets, redactSensitiveFields, redactText } from "./redaction";

// Put together here, so that no scanner takes them for real ones.
const random = (length) => "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(10).slice(0, length);
const hex = (length) => "0a1b2c3d4e5f6789".repeat(10).slice(0, length);
const token = random(32);
const githubToken = ["ghp", random(36)].join("_");
const jwt = ["eyJ" + random(17), "eyJ" + random(30), random(43)].join(".");
const pem = (body, kind = "RSA PRIVATE") => `-----BEGIN ${kind} KEY-----\n${body}\n-----END ${kind} KEY-----`;
const mark = "[REDACTED]";

const clean = (result, settings = {}, secrets = []) => cleanOutput({ result }, secrets, settings);

describe("by name", () => {
  test.each<[(secret) => unknown, unknown]>([
    [(password) => ({ user: "admin", password }), "admin"],
    [(password) => ({ password }), 123456],
    [(passphrase) => ({ passphrase }), "correct horse battery staple"],
    [(secret) => ({ a: [{ clientSecret: secret }] }), "foobar"],
    [(key) => ({ "X-API-Key": key }), "abc"],
    [(key) => ({ SecretAccessKey: key }), `/${random(39)}`],
    [(key) => ({ STRIPE_KEY: key }), token],
    [(key) => ({ primaryKey: key }), `${random(43)}=`],
    [(token) => ({ token }), token],
    [(value) => ({ client_secret: { value, expires_at: 1700000000 } }), "ek_1"],
    [(key) => ({ api_keys: [{ id: hex(24), key }] }), token],
    [(code) => ({ recovery_codes: [code] }), "1234-5678"],
    [(value) => [{ name: "DB_PASSWORD", value }], "postgres"],
    [(value) => ({ key: "DEPLOY_TOKEN", value }), token],
    [(Value) => ({ Name: "/db", Type: "SecureString", Value }), "plain"],
    [(value) => ({ headers: [["x-api-key", value]] }), token],
    [(url) => ({ data: { url }, kind: "Secret", metadata: { name: "db" } }), "cGc="],
    [(url) => ({ items: [{ type: "Opaque", data: { url } }] }), "cGc="],
    [(key) => ({ integration_key: key }), hex(32)],
    [(key) => ({ name: "ci", scopes: ["read"], key }), token],
    [(key) => ({ type: "api_keys", attributes: { key } }), hex(32)],
    [(access) => ({ tokens: { access } }), token],
    [(d) => ({ kty: "EC", x: token, d }), token],
    [(value) => ({ args: ["--port", "80", "--password", value, "--token", "--verbose"] }), "plain"],
    [(value) => ({ cookies: [{ name: "connect.sid", value }] }), token],
    [(data) => ({ name: "projects/1/secrets/db/versions/2", payload: { data } }), "cGc="],
    [(file) => ({ file }), btoa(pem(random(250).repeat(6)))],
    [(value) => ({ Authorization: `Basic ${value}` }), "dXNlcjpwYXNz"],
    [(value) => ({ "set-cookie": [`sid=${value}; Path=/application; theme=dark`] }), token],
  ])("masks %s", (place, secret) => {
    expect(clean(place(secret))).toMatchObject({ result: place(mark), redaction: { count: 1 } });
  });

  test.each([
    { max_tokens: 100, token_type: "bearer", tokens: ["Hello", " world"], token: "USDC" },
    { password: null, secret: true, has_password: "sometimes", api_key: "", access_token: "********" },
    { password: ["is too short"], api_key: "${API_KEY}", secret: "GITHUB_TOKEN", private_key: "/etc/ssl/key.pem" },
    { password: "Password", forgot_password: "Forgot it?" },
    { properties: { password: { type: "string", description: "The account's" } }, required: ["password", "user"] },
    { key: "PROJ-123", license: { key: "mit" }, object: { key: hex(40) }, public_key: `${random(43)}=` },
    { key_id: "1", key: `${random(43)}=`, certificate: pem(random(64), "PUBLIC") },
    { name: "Reset your password", value: "hunter2" },
    { name: "color", value: token },
    { rows: [["password", "email"]] },
    { nextPageToken: jwt, nextSyncToken: token, cursor: jwt, NextToken: token, pagination: { token: jwt } },
    { token: jwt, has_more: true },
    { next: `/items?token=${token}`, next_page_url: `https://api.example.com/items?token=${jwt}` },
    { NextChunkToken: token, since_token: token, id: `rnd_${token}` },
    { routing_key: "orders.eu-west-1.created.v2", app_key: "com.example.plugin-2", incident_key: hex(32) },
    { args: ["--no-password", "app"], path: token },
    { id: jwt, etag: token, sha: hex(40), idempotency_key: token, IDEMPOTENCY_KEY: token, secret_id: token },
    { AccessKeyId: "AKIA" + random(16).toUpperCase(), token: `tok_${random(24)}` },
    { next: `https://api.example.com/items?page_token=${token}&cursor=${jwt}&$skiptoken=${token}` },
  ])("keeps %j", (value) => {
    expect(clean(value)).toMatchObject({ result: value, redaction: undefined });
  });
});

describe("in text", () => {
  test.each([
    ["Use § for now.", githubToken],
    ["next\\n§", githubToken],
    ["§", ["sk", "live", random(24)].join("_")],
    ["(§)", ["sk", "proj", random(60)].join("-")],
    ["§", ["xoxb", "12345678", random(24)].join("-")],
    ["Your session: §.", jwt],
    [pem("§"), `${random(64)}\n${random(20)}==`],
    [`key: |\n  ${pem("§").replaceAll("\n", "\n  ")}`, random(64)],
    ["-----BEGIN PRIVATE KEY-----\n§", random(40)],
    ["postgresql://app:§@db.example.com:5432/app", "p@ss"],
    ["redis://:§@cache", "a/b+c"],
    ["git clone https://§@example.com/a.git", token],
    ["Server=db;User Id=sa;Password=§;Encrypt=true", "changeme"],
    ["host=db password=§ dbname=app", "changeme"],
    ["https://hooks.slack.com/services/T0001/B0001/§", random(24)],
    ["https://files.example.com/a?X-Amz-Expires=60&X-Amz-Signature=§&x=1", hex(64)],
    [`<https://example.com/?access_token=§&after=${jwt}>; rel="next"`, "abc"],
    ['curl -H "Authorization: Bearer §" https://example.com', "abc123def"],
    ["curl -s -u ci:§ https://example.com", "hunter2"],
    ["Cookie: theme=dark; sid=§\r\nHost: example.com", token],
    ["PORT=80\r\nDB_PASSWORD=§\r\nDEBUG=1", "p'w;d)"],
    ['export API_KEY="§"', "abc"],
    ["db:\n  user: app\n  password: §\n", "postgres"],
    ["- name: API_TOKEN\n  value: §", token],
    ["aws_secret_access_key = §", random(40)],
    ["<password>§</password>", "changeme"],
    ["login --password § --verbose", "hunter2"],
    ["const apiKey = '§';", token],
    ['INFO body={"user":"a","password":"§"} status=200', 'a\\"b'],
    ['INFO body="{\\"password\\":\\"§\\"}"', "hunter2"],
    ['{"access_token":"§', token],
    ["**Password:** §", "Winter2026!"],
    ["The password is §.", "p@ss1234"],
    ["New API key created: §", token],
    ["| api_key | § |", token],
    ["define('DB_PASSWORD', '§');", "hunter22"],
    ["CREATE USER app WITH PASSWORD '§';", "plain"],
    ["CREATE USER app IDENTIFIED BY '§';", "plain"],
    ["mysql -u root -p§ app", "plain"],
    ["app:§@tcp(db:3306)/app", "plain"],
    ["https://example.com/callback?code=§&state=1", token],
  ])("masks only the secret in %j", (text, secret) => {
    expect(redactText(text.replace("§", secret), [])).toBe(text.replace("§", mark));
    expect(clean(text.replace("§", mark)).redaction).toBeUndefined();
  });

  test.each([
    "Reset your password: open the settings. Password: required. The token is invalid; the password is case-sensitive.",
    "Password: must be 8-20 characters\nSecret: forgotten\nBearer authentication-scheme",
    "interface Login {\n  password: string\n  token: Uint8Array;\n  secret?: Base64String\n}",
    'password = request.form["password"]\ntoken = get_token()\napi_key = os.environ.API_KEY\nPASSWORD=os.getenv("X")',
    "connect(user=user, password=password, token=token2)\nconnect(\n  password=db_password\n)",
    "const user = { password: hashedPassword, apiKey: config.apiKey };\nif (password === other) return;",
    'input("Password: "); log("token=" + token + "&x"); <input type={shown ? "password" : "hidden-text"} />',
    'const ACCESS_TOKEN = "access_token";\nself.password = password\ncase "password": return checkPassword;',
    "def sign(private_key: ed25519.Ed25519PrivateKey):\n  uri_password = ':' + quote(password)\n  user_pass = '%s:%s' % pair",
    "permissions:\n  id-token: write\nsecrets: inherit\ntoken: ${{ secrets.GITHUB_TOKEN }}\npassword: $DB_PASSWORD",
    "API_KEY=your-api-key-here\nPASSWORD=<password>\nPWD=/home/app\nMAX_TOKENS=40960000\nSECRET=",
    "postgres://user:${PASSWORD}@db https://example.com:8080/@name ssh://git@example.com/a.git mailto:a@example.com",
    `secret://${token}`,
    `Next page token: ${token}\nSync token: ${jwt}\nThe cache key is ${token}`,
    "Kept in arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/db-41zFGX",
    "| password | varchar |\nfields = ('password', 'password2', 'email')\nmysql -u root -p app",
    'pem.replace("-----BEGIN PRIVATE KEY-----", "").replace("-----END PRIVATE KEY-----", "")',
    'headers = { Authorization: `Bearer ${token}` }; // Authorization: Bearer token\nfetch(url, { credentials: "same-origin" })',
    `pip install sk-learn-for-everyone-and-more; commit ${hex(40)}; "next_cursor": "${jwt}"`,
  ])("keeps %j", (text) => {
    expect(redactText(text, [])).toBe(text);
  });

  test.each([
    "key",
    'password="',
    "token=",
    "eyJ",
    "://a:",
    "curl a ",
    "-----BEGIN PRIVATE KEY-----",
    "\\",
    '["',
    "sk-",
    "mysql -a ",
    "key | ",
  ])("gets through a megabyte of %j", (unit) => {
    const text = `key ${unit.repeat(1e6 / unit.length)}\n${githubToken}`;
    expect(redactText(text, []).slice(-40)).not.toContain(githubToken.slice(-10));
  });
});

describe("in JSON that a string carries", () => {
  test("all else stays byte for byte", () => {
    const written = (pin, password, url) =>
      `{ "9": 1.50,\n\t"1": 12345678901234567890, "user": "h\\u00e9", "passcode": ${pin}, "password" : "${password}",` +
      ` "db": "\\ud83d\\ude00 pg:\\/\\/a:${url}@db" }`;
    const { result, redaction } = clean({ body: written(1234, "h\\u00e9", "x\\u0026y") });
    expect(result).toEqual({ body: written(`"${mark}"`, mark, mark) });
    expect(redaction.fields).toEqual([
      { path: "body", key: "passcode", rule: "field_name" },
      { path: "body", key: "password", rule: "field_name" },
      { path: "body", key: "db", rule: "url_password" },
    ]);
  });

  test("the credential is masked there too, even as a number", () => {
    expect(clean({ body: '{"pin":123456}' }, {}, ["123456"]).result).toEqual({ body: `{"pin":"${mark}"}` });
  });
});

describe("the report", () => {
  test("counts all, and lists the first 50 by paths that can be read", () => {
    const { result, redaction } = clean({
      "odd.key": Array.from({ length: 60 }, () => ({ note: `a ${githubToken}` })),
    });
    expect(redaction.count).toBe(60);
    expect(redaction.fields).toHaveLength(50);
    expect(redaction.fields[49]).toEqual({ path: '["odd.key"][49].note', key: "note", rule: "github_token" });
    expect(readPath(result, stepsOf(redaction.fields[49].path))).toBe(`a ${mark}`);
  });

  test("holds no secret that is a key, and no member is lost to its mask", () => {
    const { result, redaction } = clean({ [githubToken]: { password: "a" }, [`${githubToken}2`]: 2 });
    expect(Object.values(result)).toEqual([{ password: mark }, 2]);
    expect(JSON.stringify([result, redaction])).not.toContain(githubToken);
  });

  test("names the other parts of an answer", () => {
    const attachments = [
      { type: "image", data: `${random(270).repeat(4)}/AIza${random(35)}=` },
      { type: "resource", resource: { text: "PASSWORD=abc" } },
    ];
    const extras = { upstream_text: githubToken, upstream_headers: { location: "/a?sig=" + token } };
    const output = cleanOutput({ result: null, attachments, extras }, [], {});
    expect(output.attachments).toEqual([attachments[0], { type: "resource", resource: { text: `PASSWORD=${mark}` } }]);
    expect(output.redaction.fields.map(({ part, path }) => [part, path])).toEqual([
      ["upstream_text", ""],
      ["upstream_headers", "location"],
      ["attachments", "[1].resource.text"],
    ]);
  });

  test("of an error is in its details", () => {
    const error = new ToolgateError("UPSTREAM_ERROR", `Bad ${githubToken}`, { upstream_body: { password: "a" } });
    expect(redactError(error, []).toJSON()).toMatchObject({
      message: `Bad ${mark}`,
      details: { upstream_body: { password: mark }, redaction: { count: 2 } },
    });
  });
});

describe("settings", () => {
  test("an exempt path shows to the caller, but not the credential in it, and not in the log", () => {
    const result = { files: [{ token, note: "is the-credential" }], token };
    const output = clean(result, { redaction_exempt_paths: ["files[]"] }, ["the-credential"]);
    expect(output.result).toEqual({ files: [{ token, note: `is ${mark}` }], token: mark });
    expect(output.loggedText).not.toContain(token);
    expect(clean(`Take ${githubToken}`, { redaction_exempt_paths: ["*"] }).redaction).toBeUndefined();
  });

  test("a minted value is masked wherever it is, whatever it looks like or is exempt", () => {
    const settings = { capture_credential: { path: "made.id", service: "any" }, redaction_exempt_paths: ["*"] };
    expect(clean({ made: { id: "plain" }, note: "It is plain." }, settings)).toMatchObject({
      result: { made: { id: mark }, note: `It is ${mark}.` },
      minted: "plain",
    });
    expect(clean({ made: { id: [7, "a"] } }, settings)).toMatchObject({
      result: { made: { id: [mark, mark] } },
      minted: "",
    });
  });
});

describe("properties", () => {
  const check = (property) => fc.assert(property, { seed: 1, numRuns: 300 });
  const secrets = fc.stringMatching(/^[A-Za-z0-9]{30}$/).map((rest) => `Zq7x9K${rest}`);
  const plantings = fc.constantFrom(
    (secret) => ({ password: secret }),
    (secret) => ({ name: "API_TOKEN", value: secret }),
    (secret) => `é "${["ghp", secret].join("_")}"`,
    (secret) => `A=1\nCLIENT_SECRET=${secret}\n`,
    (secret) => `mysql://root:${secret}@db/app`,
  );
  const wrappers = fc.array(fc.tuple(fc.constantFrom("list", "object", "text"), fc.jsonValue({ maxDepth: 1 })), {
    maxLength: 6,
  });
  const wrap = (inner, layers) =>
    layers.reduce((value, [form, other]) => {
      if (form === "list") return [other, other, value];
      return form === "object" ? { other, value } : JSON.stringify({ other, value }, null, 1);
    }, inner);

  test("a planted secret is masked at any depth, and nothing else changes", () =>
    check(
      fc.property(secrets, plantings, wrappers, (secret, plant, layers) => {
        const planted = wrap(plant(secret), layers);
        const { resultText, redaction } = clean(planted);
        expect(resultText).toBe(JSON.stringify(planted).replace(new RegExp(`(ghp_)?${secret}`), mark));
        expect(redaction.count).toBe(1);
      }),
    ));

  const pieces = [
    "password",
    "token",
    "API_KEY",
    "cookie",
    "Authorization",
    "Bearer ",
    "=",
    ": ",
    '"',
    "'",
    "\\",
    "\n",
  ];
  const texts = fc
    .array(fc.constantFrom(...pieces, "&", "?", ";", " ", "://", "@", "hunter2", "1234", token, jwt), { maxLength: 12 })
    .map((parts) => parts.join(""));
  const values = fc.dictionary(
    fc.constantFrom("password", "token", "name", "value", "a"),
    fc.oneof(texts, fc.integer()),
  );

  test("masking twice changes and reports nothing more", () =>
    check(
      fc.property(values, wrappers, (value, layers) => {
        expect(clean(clean(wrap(value, layers)).result).redaction).toBeUndefined();
      }),
    ));

  test("JSON in a string is masked as the value itself is, and stays valid", () =>
    check(
      fc.property(values, (value) => {
        const { body } = clean({ body: JSON.stringify([value]) }).result;
        expect(JSON.parse(body)).toEqual([clean(value).result]);
      }),
    ));

  test("a value with no secret in it is untouched", () =>
    check(
      fc.property(fc.jsonValue(), (value) => {
        const result = { key: "PROJ-1", value };
        expect(clean(result, {}, ["never-in-there"]).result).toBe(result);
      }),
    ));

  test("the credential survives in no place and no usual spelling", () =>
    check(
      fc.property(fc.stringMatching(/^[a-z]{4}[ -~]{8,20}$/), fc.string(), (secret, around) => {
        const echoes = [
          `${around}${secret}`,
          { [secret]: 1 },
          JSON.stringify({ a: secret }),
          `?a=${encodeURIComponent(secret)}`,
        ];
        const { resultText, redaction } = clean(echoes, {}, [secret]);
        expect(redaction.count).toBeGreaterThanOrEqual(4);
        expect(resultText).not.toContain(JSON.stringify(secret).slice(1, -1));
      }),
    ));
});

test("a short credential is masked only as a whole token", () => {
  const { value } = redactSecrets(["test", "a=test&b", "a%3Dtest", "a\\ntest", "latest tests"], ["test"]);
  expect(value).toEqual([mark, `a=${mark}&b`, `a%3D${mark}`, `a\\n${mark}`, "latest tests"]);
});

test("a credential is masked as other languages escape it", () => {
  const echoes = ["a\\u0026b/c+d-é", "a&b/c+d-\\u00e9", "a&amp;b/c+d-é", "a%26b%2fc%2bd-%c3%a9"];
  expect(redactSecrets(echoes, ["a&b/c+d-é"]).value).toEqual(echoes.map(() => mark));
});

test("progress is masked with the secrets of its moment, and a huge message is not read", () => {
  const [connection, messages] = [{ secrets: [] }, []];
  const report = redactProgress(
    ({ message }) => messages.push(message),
    () => connection.secrets,
  );
  connection.secrets = ["the-renewed-one"];
  for (const message of ["As the-renewed-one", "key=".repeat(1e6)]) report({ progress: 1, message });
  expect(messages).toEqual([`As ${mark}`, "A message of 4000000 characters is too long to pass on."]);
});

test("an error that is no tool's answer leaves out what is too large to mask at once", () => {
  const error = new ToolgateError("UPSTREAM_ERROR", "No.", { upstream_status: 500, upstream_body: "key=".repeat(1e6) });
  expect(redactError(error, []).details).toEqual({
    upstream_status: 500,
    upstream_body: expect.stringContaining("too long"),
  });
});

test("a credential of digits is masked when it comes back as a number", () => {
  expect(redactSecrets({ pin: 123456, other: 12345 }, ["123456"]).value).toEqual({ pin: mark, other: 12345 });
});

test("stored payloads lose secret fields and keep cursors and digits", () => {
  const written = (password, key, gatewayKey) =>
    `{"a":[{"Password":"${password}","apiKey":"${key}"}],"nextPageToken":"t","max_tokens":1.50,"note":"use ${gatewayKey}"}`;
  const text = written("p", "k", `tg_${"a".repeat(43)}`);
  expect(redactSensitiveFields(text)).toBe(written(mark, mark, mark));
  expect(stringifyJson(clean(parseJson(text)).result)).toBe(written(mark, mark, mark));
});

test("a record keeps no text under a secret's name, whatever it reads as", () => {
  const spared = { password: "this is mine", token: "USDC", cookie: "a=b", authorization: "plain", api_key: "$KEY" };
  const recorded = JSON.stringify(Object.fromEntries(Object.keys(spared).map((name) => [name, mark])));
  expect(redactSensitiveFields(JSON.stringify(spared))).toBe(recorded);
  expect(clean(spared)).toMatchObject({ result: spared, loggedText: recorded });
  expect(clean({ password: "not for the log" })).toMatchObject({ result: { password: mark }, loggedText: undefined });
});
