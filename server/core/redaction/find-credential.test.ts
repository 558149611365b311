import { expect, test } from "vitest";
import { findCredential } from "./find-credential";

test.each([
  "password: see the vault",
  "Password: stored in 1Password, under Billing.",
  "- Wifi password: ask Reception",
  "The API key is kept in the vault. Our token budget is 20000 a day.",
  "API key: <your key>",
  "export GITHUB_TOKEN=$GITHUB_TOKEN",
  "OPENAI_API_KEY=sk-...",
  "STRIPE_SECRET_KEY=your_key_here",
  'curl -H "Authorization: Bearer ${TOKEN}" https://api.example.com',
  "postgres://app:<password>@db.example.com/app",
  '{ "api_key": "{{api_key}}" }',
  "Secret: never paste one into a ticket.",
  "Passwords: rotated every 90 days",
  "The secret to a good review is brevity.",
  "Deploy commit 9fceb02d0ae598e95dc970b74767f19372d61af8 to project 0190c7a2-4b1e-7c3d-9f00-5a1b2c3d4e5f.",
])("%s holds none", (text) => {
  expect(findCredential(text)).toBeUndefined();
});

test.each([
  "password: hunter2-Xk9!",
  "The password is p@ssw0rd99",
  "DB_PASSWORD=correcthorse",
  "**API key:** `q8Zr4LmN2pXv7TbK9cWd`",
  "postgres://app:s3cretpw@db.example.com/app",
  '{ "client_secret": "q8Zr4LmN2pXv7TbK9cWd" }',
  "Authorization: Bearer q8Zr4LmN2pXv7TbK9cWd",
  `My key is tg_${"a1B2".repeat(10)}c3D.`,
])("%s holds one", (text) => {
  expect(findCredential(`# Notes\n\n${text}\nMore`)).toMatchObject({ line: 3 });
});

test("what was there before is not held against an addition", () => {
  expect(findCredential("Likes tea.", "DB_PASSWORD=correcthorse\n")).toBeUndefined();
});
