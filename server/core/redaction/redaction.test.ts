import fc from "fast-check";
import { expect, test } from "vitest";
import { redactSecrets, redactSensitiveFields } from "./redaction";

test("a secret survives in no place and no usual spelling", () => {
  const secrets = fc.stringMatching(/^[a-z]{4}[ -~]{8,20}$/);
  fc.assert(
    fc.property(secrets, fc.string(), (secret, around) => {
      const echoes = [
        `${around}${secret}`,
        { [secret]: 1 },
        JSON.stringify({ secret }),
        `?key=${encodeURIComponent(secret)}`,
      ];
      const { text, count } = redactSecrets(echoes, [secret]);
      expect(count).toBeGreaterThanOrEqual(4);
      expect(text).not.toContain(JSON.stringify(secret).slice(1, -1));
    }),
    { seed: 1 },
  );
});

test("a value with no secret in it is untouched", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => redactSecrets(value, ["never-in-there"]).value === value),
    { seed: 1 },
  );
});

test("a short secret is masked only as a whole token", () => {
  const { value } = redactSecrets(["test", "a=test&b", "a%3Dtest", "a\\ntest", "latest tests"], ["test"]);
  expect(value).toEqual(["[REDACTED]", "a=[REDACTED]&b", "a%3D[REDACTED]", "a\\n[REDACTED]", "latest tests"]);
});

test("a secret of digits is masked when it comes back as a number", () => {
  expect(redactSecrets({ pin: 123456, other: 12345 }, ["123456"]).value).toEqual({ pin: "[REDACTED]", other: 12345 });
});

test("stored payloads lose secret fields and keep cursors and digits", () => {
  const key = `tg_${"a".repeat(43)}`;
  const stored = redactSensitiveFields(
    `{"a":[{"Password":"p","apiKey":"k"}],"nextPageToken":"t","max_tokens":1.50,"note":"use ${key}"}`,
  );
  expect(stored).toBe(
    '{"a":[{"Password":"[REDACTED]","apiKey":"[REDACTED]"}],"nextPageToken":"t","max_tokens":1.50,"note":"use [REDACTED]"}',
  );
});
