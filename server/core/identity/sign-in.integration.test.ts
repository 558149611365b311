import { expect, test } from "vitest";
import { signIn, trpcClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const { gateway, url, addService } = await startScene();

test("signed out, the front page leads to the form and procedures refuse", async () => {
  expect(new URL((await fetch(url)).url).pathname).toBe("/sign-in");
  expect((await trpcClient(url).query("get_me")).error.code).toBe("UNAUTHENTICATED");
});

test("an address signs in however it was typed, and a session ends at its expiry", async () => {
  const dashboard = trpcClient(url, await signIn(url, { ...operator, email: ` ${operator.email.toUpperCase()} ` }));
  expect((await dashboard.query("get_me")).email).toBe(operator.email);
  await gateway.storage.query(`UPDATE "Session" SET "expiresAt" = (SELECT min("createdAt") FROM "Organization")`);
  expect((await dashboard.query("get_me")).error.code).toBe("UNAUTHENTICATED");
});

test("a session is no API key, and a form can't post to a procedure", async () => {
  const cookie = await signIn(url);
  expect((await fetch(`${url}/api/v1/me`, { headers: { cookie } })).status).toBe(401);
  const posted = await fetch(`${url}/api/trpc/create_agent`, {
    method: "POST",
    headers: { cookie },
    body: '"{\\"name\\":\\"a\\"}"',
  });
  expect(posted.status).toBe(400);
});

test("a session acts in one organization at a time", async () => {
  const { name } = await addService();
  const dashboard = trpcClient(url, await signIn(url));
  const { organization_id } = await dashboard.mutate("create_organization", { name: "Second" });
  const added = async () => (await dashboard.query("list_services")).services.filter(({ kind }) => kind !== "builtin");
  expect(await added()).toMatchObject([{ name }]);
  await dashboard.mutate("switch_organization", { organization_id });
  expect(await added()).toEqual([]);
  expect((await dashboard.mutate("switch_organization", { organization_id: "other" })).error.code).toBe("NOT_FOUND");
});

test("five wrong passwords, even at once, close an account to that address and no other account", async () => {
  const guesses = await Promise.allSettled(
    Array.from({ length: 8 }, () => signIn(url, { email: "nobody@example.com", password: "guess" })),
  );
  const refusals = guesses.map(({ reason }) => reason.message.slice(0, 12)).sort();
  expect(refusals).toEqual([...Array(5).fill("The email or"), ...Array(3).fill("Too many fai")]);

  await signIn(url);
  for (let guess = 0; guess < 5; guess++)
    await expect(signIn(url, { ...operator, password: "guess" })).rejects.toThrow("is wrong");
  await expect(signIn(url)).rejects.toThrow("Try again in 15 minutes");
});
