const isDevelopment = process.argv.includes("--dev");
const words = process.argv.slice(2).filter((word) => word !== "--dev");

// Neither loads the other: the command starts quickly, and the server keeps its own handling of signals.
if (words.length === 0 || words.join() === "serve") {
  const { runServer } = await import("./interfaces/cli/server-commands");
  await runServer({ isDevelopment });
} else {
  const { runProgram } = await import("./interfaces/cli/program");
  await runProgram(words);
}

export {};
