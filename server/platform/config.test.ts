import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfig } from "./config";

test("nothing needs to be set", () => {
  expect(readConfig({})).toMatchObject({ port: 3000, host: "127.0.0.1", dataDir: join(homedir(), ".toolgate") });
});

test("stray spaces, line ends and empty values change nothing", () => {
  const clean = { PORT: "8080", TOOLGATE_URL: "https://tools.example.com", TOOLGATE_INIT_PASSWORD: "a b" };
  const typed = {
    PORT: " 8080\r",
    TOOLGATE_URL: "HTTPS://Tools.example.com/ ",
    TOOLGATE_INIT_PASSWORD: "a b\r\n",
    DATABASE_URL: "",
  };
  expect(readConfig(typed)).toEqual(readConfig(clean));
});

test.each([
  [{ PORT: "eighty" }, "PORT must be a number"],
  [{ PORT: "70000" }, "PORT must be a number"],
  [{ TOOLGATE_URL: "tools.example.com" }, "TOOLGATE_URL must be an http or https address"],
  [{ TOOLGATE_URL: "https://example.com/tools" }, "with no path"],
  [{ DATABASE_URL: "mysql://db" }, "DATABASE_URL must start with postgresql://"],
  [{ DATABASE_URL: "postgresql://db" }, "TOOLGATE_SECRET is required with DATABASE_URL"],
  [{ TOOLGATE_SECRET: "short" }, "at least 32 characters"],
])("%o is refused by name", (variables, message) => {
  expect(() => readConfig(variables)).toThrow(message);
});
