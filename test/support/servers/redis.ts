import { startProgram } from "./program";

export async function startRedis(password = "redis-own-password") {
  const server = await startProgram({
    program: "redis-server",
    args: ({ port }) => ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--requirepass", password],
  });
  return { ...server, password, url: `redis://:${encodeURIComponent(password)}@127.0.0.1:${server.port}` };
}
