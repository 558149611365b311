import { posix } from "node:path";
import { load } from "js-yaml";
import { expect } from "vitest";
import { parseInput } from "@/server/platform/parse-input";
import { fuzz, isPlainError } from "@/test/support/fuzz";
import { periodFields, periodOf } from "./analytics/period";
import { findRedirectFault, matchesRedirect } from "./apps/redirect-uris";
import { readYaml, writeYaml } from "./configuration/file/yaml-text";
import { parseProgram } from "./networks/data-plane/programs";
import { parsePath as parseFieldPath, writePath } from "./policies/field-path";
import { redactText } from "./redaction/redaction";
import { matches, parseFilter } from "./scim/filter";
import { applyPatch, readPatch } from "./scim/patch";
import { parsePath } from "./skills/format/paths";
import { readSkillFile } from "./skills/format/skill-file";
import { compileGlob } from "./skills/grep/patterns";
import { Timetable } from "./workflows/schedules/timetable";
import { escapeText, MalformedReference, parseText, writeReference } from "./workflows/wiring/references";

fuzz("workflows' templates", {
  read: parseText,
  samples: ['Hi {{inputs.name}}, {{ steps.1.result.items[0]["a (b)"] }}', "{{'{{'}} {{{inputs}}}"],
  pieces: ["{{", "}}", "{{inputs.a}}"],
  isRefusal: (thrown) => thrown instanceof MalformedReference,
  check(parts) {
    for (const part of parts)
      expect(parseText(typeof part === "string" ? escapeText(part) : writeReference(part))).toEqual([part]);
  },
});

fuzz("policies' field paths", {
  read: parseFieldPath,
  samples: ["message.to", "items[].a\\.b[][]"],
  check: (path) => expect(parseFieldPath(writePath(path))).toEqual(path),
});

fuzz("paths in a skill or its zip", {
  read: parsePath,
  samples: ["references/guide.md", "./a\\b//café.txt/"],
  pieces: ["..", "../", "C:", "con", ".git", "\u0301", "\u200c"],
  check(path) {
    expect(posix.resolve("/skill", path)).toBe(`/skill/${path}`);
    expect(parsePath(path)).toBe(path);
  },
});

fuzz("SKILL.md", {
  read: (text) => readSkillFile(Buffer.from(text)),
  samples: [
    "---\nname: bread\ndescription: Plan meals. Use for: menus\nmetadata:\n  a: &x [1, {b: 'c'}]\n  d: *x\n---\n\nKnead.",
    '\ufeff---\r\nname: "Rye"\r\ndescription: >\r\n  Two\r\n  lines\r\n---\r\n',
  ],
  pieces: ["- ", "? ", "!!binary ", "<<: ", "|\n", "#", "...\n"],
  maxLength: 32_000,
  effort: 0.3,
  check: ({ name, summary }) => expect([name, summary].map((text) => text.trim())).not.toContain(""),
});

fuzz("globs", {
  read: (text) => compileGlob(text)("references/a.md"),
  samples: ["references/**/*.{md,txt}", "![!a-c]?/"],
  maxLength: 256,
  effort: 0.5,
});

fuzz("configuration files", {
  read: readYaml,
  samples: ["services:\n  - name: a # b\n    n: 1.50\n    on: [true, 'x']\ngroups: &g {k: \"v\"}\nmore: *g\n"],
  pieces: ["? ", "!!str ", "<<: ", "|\n", "---\n"],
  maxLength: 64_000,
  effort: 0.5,
  check: (file, text) => expect(load(writeYaml(file)) ?? {}).toEqual(load(text)),
});

const person = {
  userName: "ada",
  active: true,
  name: { givenName: "Ada" },
  emails: [{ type: "work", value: "a@b.c" }],
};

fuzz("SCIM filters", {
  read: (text) => matches(person, parseFilter(text)),
  samples: ['userName eq "a\\"b" and not (active pr or n gt 1.5)', 'emails[type co "w" or value sw null]'],
  pieces: ["constructor", "not (", " ew ", " le "],
  maxLength: 2000,
});

fuzz("SCIM patches' paths", {
  read: (path) =>
    readPatch({ Operations: ["add", "replace", "remove"].map((op) => ({ op, value: { [path]: "x" }, path })) }).map(
      (operation) => applyPatch(person, operation),
    ),
  samples: ['emails[type eq "work"].value', "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User:manager.value"],
  pieces: ["constructor", "prototype", "name"],
  maxLength: 2000,
  check: () => expect(Object.keys(Object.prototype)).toEqual([]),
});

const now = Date.parse("2027-03-02T00:00:00Z");

fuzz("periods", {
  read: (start_time) => periodOf(parseInput(periodFields, { start_time, end_time: "2027-03-01T00:00:00Z" }), now),
  samples: ["2027-01-31T09:00:00Z", " 2027-02-01T23:59:59.123+05:30"],
  check: ({ start }, text) => expect(start.getTime()).toBe(Date.parse(text.trim())),
});

const timetable = await Timetable.load();

fuzz("schedules' cron expressions", {
  read(cron) {
    const timing = { cron, timezone: "UTC" };
    timetable.check(timing, "cron");
    return timetable.upcoming(timing, timetable.next(timing, new Date(now)), 3).map(Number);
  },
  samples: ["0 9 * * 1-5", "*/15 0,23 1-7,L JAN-jun ?", "5-55/10 */2 15W * *", "30 4 * 2 MON#2"],
  maxLength: 300,
  effort: 0.3,
  check(times) {
    expect(times).toHaveLength(3);
    expect(times).toEqual([...new Set(times)].sort((a, b) => a - b));
  },
});

fuzz("apps' redirect addresses", {
  read: (text) => findRedirectFault(text) ?? matchesRedirect("http://localhost:4100/signed-in", text),
  samples: ["http://localhost:50211/signed-in", "https://app.example.com/back?a=1", "editor://auth/back"],
  pieces: ["@", "#", "javascript", "127.0.0.1", "/.."],
  check: (isMatch, text) => isMatch === true && expect(new URL(text).hostname).toMatch(/^(localhost|127\.[\d.]+)$/),
});

fuzz("an agent's programs", {
  read: parseProgram,
  samples: ["TOKEN= REGION= npx -y \"some server\" 'a b'"],
  isRefusal: isPlainError,
  check: ({ words }) => expect(words).not.toEqual([]),
});

fuzz("secrets in text", {
  read: (text) => redactText(text, ["the-known-secret"]),
  samples: [
    'password = "hunter2hunter2"; Authorization: Bearer abc123def456ghi789 the-known-secret',
    '{"token":"{\\"api_key\\":12345678901}","url":"postgres://u:p4ss@h/d?sig=a1b2c3d4e5"}',
    "-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY----- <secret>x9y8z7w6</secret> --key=eyJh.eyJz.c2ln",
  ],
  check: (masked) => expect(masked).not.toContain("the-known-secret"),
});
